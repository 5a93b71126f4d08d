//! Once its buffers have grown, a search hardly allocates. This is a file of its own, as it replaces the allocator.
#![allow(unsafe_code, reason = "an allocator is an unsafe trait")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use ndarray::{Array1, Array2};
use parsimon_evolve::stream;
use parsimon_numeric::batch::{Input, Matrix};
use parsimon_regression::{Guided, Job, Method, Request, Search, Settings, Survey, Textbook};
use rand::RngExt;

static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

struct Counting;

// SAFETY: every call is passed on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(1, Relaxed);
        // SAFETY: the caller's guarantees are those that `System` needs.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn few_children_allocate_after_warm_up() {
    const GENERATIONS: usize = 100;
    let mut rng = stream(&[0]);
    let x = Array2::from_shape_simple_fn((200, 4), || rng.random_range(0.5..2.0f64));
    let y: Array1<f64> =
        x.rows().into_iter().map(|x| (x[0] * x[1]).sin() / x[2] + rng.random_range(0.0..0.1)).collect();
    let input = Input { x: Matrix::Double(x.view()), y: y.view(), weights: None };
    let survey = Survey::new(input).unwrap();
    let textbook =
        Textbook { accuracy_decimals: Some(5), equal_dominates: true, fitting_steps: 3, mutation_rate: 0.25 };
    for method in [Method::Nsga2(textbook), Method::Guided(Guided { restarts: false, ..Guided::default() })] {
        let settings = Settings { method, loss: Some("squared".into()), ..Settings::default() };
        let children = GENERATIONS * settings.population_size;
        let mut search = Search::new(&Job::new(Request::new(input, &survey, settings)).unwrap(), 0).unwrap();
        (0..2 * GENERATIONS).for_each(|_| search.step(&mut || false).unwrap());
        let before = ALLOCATIONS.load(Relaxed);
        (0..GENERATIONS).for_each(|_| search.step(&mut || false).unwrap());
        let each = (ALLOCATIONS.load(Relaxed) - before) as f64 / children as f64;
        println!("{each} allocations a child with {method:?}");
        assert!(each < 0.25);
    }
}
