use parsimon_evolve::init::Ptc2;
use parsimon_evolve::select::Tournament;
use parsimon_evolve::survive::Generational;
use parsimon_evolve::vary::{Mixture, Points, SubtreeCrossover, SubtreeMutation};
use parsimon_evolve::{Algorithm, Limits, Problem, Run, Workers};
use parsimon_problems::{Ant, Walk};

fn algorithm() -> Algorithm<Ant> {
    Algorithm {
        population_size: 500,
        limits: Limits { length: 100, depth: 17 },
        initializer: Box::new(Ptc2 { max_length: 30 }),
        selection: Box::new(Tournament(4)),
        variation: Box::new(
            Mixture::default()
                .with(0.6, SubtreeCrossover(Points::Internal(0.9)))
                .with(0.4, SubtreeMutation { max_length: 9 }),
        ),
        survival: Box::new(Generational { elites: 1 }),
        gates: Vec::new(),
        skip_repeats: false,
        spare: Vec::new(),
    }
}

fn evolve(seed: u64, threads: usize, generations: usize) -> Run {
    let mut algorithm = algorithm();
    let (ant, mut run, mut workers) = (Ant::santa_fe(), Run::new(seed), Workers::new(threads).unwrap());
    (0..generations).for_each(|_| algorithm.step(&ant, &mut run, &mut workers, &[], &mut || false).unwrap());
    run
}

#[test]
fn kozas_solution_eats_the_last_pellet_at_step_545() {
    let ant = Ant::santa_fe();
    let text = "if_food_ahead(move, prog3(left, prog2(if_food_ahead(move, right), prog2(right, prog2(left, right))), \
                prog2(if_food_ahead(move, left), move)))";
    let program = ant.grammar().parse(text).unwrap();
    assert_eq!(ant.walk(&program), Walk { eaten: 89, steps: 545 });
}

#[test]
fn the_loop_solves_the_trail() {
    let solved = |seed| evolve(seed, 1, 50).population.iter().any(|ant| ant.objectives[0] == 0.0);
    assert!((0..20).any(solved));
}

#[test]
fn the_run_is_the_same_on_any_number_of_threads() {
    let alone = evolve(7, 1, 10);
    assert_eq!(alone, evolve(7, 2, 10));
    assert_eq!(alone, evolve(7, 8, 10));
    assert_ne!(alone, evolve(8, 1, 10));
}

#[test]
fn a_dropped_generation_leaves_no_trace() {
    let ant = Ant::santa_fe();
    for threads in [1, 3] {
        let [mut unbroken, mut broken] = [(); 2].map(|()| Algorithm { skip_repeats: true, ..algorithm() });
        let (mut expected, mut run, mut workers) = (Run::new(7), Run::new(7), Workers::new(threads).unwrap());
        let mut drops = 0;
        for _ in 0..4 {
            // Each try gets one poll further than the last.
            for patience in 0.. {
                let mut polls = 0..;
                if broken.step(&ant, &mut run, &mut workers, &[], &mut || polls.next() >= Some(patience)).is_ok() {
                    break;
                }
                assert_eq!(run, expected);
                drops += 1;
            }
            unbroken.step(&ant, &mut expected, &mut workers, &[], &mut || false).unwrap();
            assert_eq!(run, expected);
        }
        assert!(threads > 1 || drops > 100);
    }
}
