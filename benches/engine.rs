//! Scoring, constant own_operator, fitting, variation, sorting and a whole generation, each on one thread.

use std::hint::black_box;

use criterion::{BatchSize, BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use ndarray::{Array1, Array2};
use parsimon_evolve::init::Sprouts;
use parsimon_evolve::select::Tournament;
use parsimon_evolve::survive::{Fronts, Ties};
use parsimon_evolve::vary::{Points, SubtreeCrossover, SubtreeMutation};
use parsimon_evolve::{Birth, Breeding, Individual, Limits, Place, Problem, Scratch, Variation, stream};
use parsimon_numeric::batch::{Input, Matrix};
use parsimon_numeric::fit::{Effort, Fitter};
use parsimon_numeric::infix::parse_with;
use parsimon_numeric::{Machine, Op, Real, Sample, Vocabulary};
use parsimon_regression::{Guided, Job, Method, Request, Search, Settings, Survey, Textbook};
use parsimon_tree::{Grammar, Tree};
use rand::RngExt;

const COLUMNS: usize = 10;
const ARITHMETIC: &[Op] = &[Op::Add, Op::Sub, Op::Mul, Op::Div];
const TRANSCENDENTAL: &[Op] = &[Op::Add, Op::Sub, Op::Mul, Op::Div, Op::Exp, Op::Log, Op::Sin, Op::Cos, Op::Tanh];

fn grammar(ops: &[Op]) -> Grammar {
    ops.iter().copied().collect::<Vocabulary>().grammar(&Vec::from_iter(0..COLUMNS), COLUMNS)
}

/// Random formulas of 3 to 50 nodes.
fn formulas(ops: &[Op]) -> Vec<Tree> {
    let (grammar, mut rng) = (grammar(ops), stream(&[0]));
    let grow = |index: usize| {
        let mut tree = Tree::default();
        Sprouts::default().grow(&grammar, 0, Limits { length: 3 + index % 48, ..Limits::NONE }, &mut rng, &mut tree);
        tree
    };
    (0..480).map(grow).collect()
}

fn table(rows: usize) -> (Array2<f64>, Array1<f64>) {
    let mut rng = stream(&[1]);
    let x = Array2::from_shape_simple_fn((rows, COLUMNS), || rng.random_range(0.5..2.0f64));
    let y = x.rows().into_iter().map(|x| (x[0] * x[1]).sin() + x[2] / x[3] + rng.random_range(-0.3..0.3)).collect();
    (x, y)
}

fn sample<T: Real>(rows: usize) -> Sample<T> {
    let ((x, y), mut sample) = (table(rows), Sample::new(COLUMNS, rows));
    (0..COLUMNS).for_each(|column| sample.set_input(column, x.column(column).to_vec()));
    sample.set_target(y);
    sample
}

/// Throughput is in nodes times rows.
fn scoring<T: Real>(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group(format!("scoring/{}", std::any::type_name::<T>()));
    for (name, ops) in [("arithmetic", ARITHMETIC), ("transcendental", TRANSCENDENTAL)] {
        for rows in [100, 1000, 10_000] {
            let (formulas, mut machine) = (formulas(ops), Machine::<T>::default());
            let sample = sample(rows);
            group.throughput(Throughput::Elements(formulas.iter().map(|formula| (formula.len() * rows) as u64).sum()));
            group.bench_function(BenchmarkId::new(name, rows), |bencher| {
                bencher.iter(|| formulas.iter().map(|formula| machine.error(formula, &sample)).sum::<f64>());
            });
        }
    }
}

/// The same formula with the user's own operator, and spelled out.
fn own_operator(criterion: &mut Criterion) {
    let (mut sample, mut machine, mut group) =
        (sample::<f32>(1000), Machine::default(), criterion.benchmark_group("own operator"));
    sample.definitions.define("gauss(x) = exp(-x**2)").unwrap();
    let column = |name: &str| name[1..].parse().map_err(|_| String::new());
    let called = parse_with("2.5*gauss(0.7*x0 - x1) + x2*gauss(1.2*x3)", &sample.definitions, column).unwrap();
    for (name, formula) in [("called", &called[..]), ("spelled out", &sample.definitions.spell_out(&called))] {
        group.bench_function(format!("error, {name}"), |bencher| bencher.iter(|| machine.error(formula, &sample)));
        group.bench_function(format!("derivatives, {name}"), |bencher| {
            bencher.iter(|| {
                machine.differentiate(formula, &sample, None);
                machine.run(&sample, 0..sample.rows())[0][0]
            });
        });
    }
}

fn fitting(criterion: &mut Criterion) {
    let (formulas, mut fitter) = (formulas(TRANSCENDENTAL), Fitter::<f32>::default());
    let sample = sample(1000);
    let mut fit = |mut formulas: Vec<Tree>| {
        formulas.iter_mut().filter_map(|formula| fitter.fit(formula, &sample, Effort::new(10, 1e-5))).sum::<f64>()
    };
    criterion
        .benchmark_group("fitting")
        .throughput(Throughput::Elements(formulas.len() as u64))
        .bench_function("1000 rows", |bencher| {
            bencher.iter_batched(|| formulas.clone(), &mut fit, BatchSize::SmallInput)
        });
}

/// A problem that is only bred from.
struct Unscored(Grammar);

impl Problem for Unscored {
    type Workspace = ();

    fn grammar(&self) -> &Grammar {
        &self.0
    }

    fn score(&self, _: &mut [Individual], (): &mut ()) {}
}

fn variation(criterion: &mut Criterion) {
    let individual = |tree| Individual { tree, objectives: vec![0.0], ..Individual::default() };
    let mut breeding = Breeding {
        problem: &Unscored(grammar(TRANSCENDENTAL)),
        population: &Vec::from_iter(formulas(TRANSCENDENTAL).into_iter().map(individual)),
        selection: &Tournament(2),
        limits: Limits { length: 50, depth: 17 },
        rng: stream(&[2]),
        workspace: &mut (),
        scratch: &mut Scratch::default(),
        place: Place::default(),
        birth: Birth::default(),
    };
    let operators: [(_, &dyn Variation<_>); 2] =
        [("crossover", &SubtreeCrossover(Points::Internal(0.9))), ("mutation", &SubtreeMutation { max_length: 9 })];
    let mut child = Tree::default();
    for (name, operator) in operators {
        criterion.bench_function(&format!("variation/{name}"), |bencher| {
            bencher.iter(|| operator.vary(&mut breeding, black_box(&mut child)));
        });
    }
}

fn sorting(criterion: &mut Criterion) {
    let (mut rng, mut fronts) = (stream(&[3]), Fronts::default());
    for (objectives, count) in [(2, 1000), (2, 10_000), (2, 100_000), (3, 1000), (3, 10_000)] {
        let points: Vec<f64> = (0..count * objectives).map(|_| rng.random()).collect();
        criterion.bench_function(&format!("sorting/{objectives} objectives/{count}"), |bencher| {
            bencher
                .iter(|| fronts.sort(0..count, |index| &points[index * objectives..][..objectives], Ties::Share).len());
        });
    }
}

/// The twenty-first generation of a search on 1,000 rows.
fn generation(criterion: &mut Criterion) {
    let (x, y) = table(1000);
    let input = Input { x: Matrix::Double(x.view()), y: y.view(), weights: None };
    let survey = Survey::new(input).unwrap();
    let textbook =
        Textbook { accuracy_decimals: Some(5), equal_dominates: true, fitting_steps: 3, mutation_rate: 0.25 };
    for (name, method) in [("guided", Method::Guided(Guided::default())), ("nsga2", Method::Nsga2(textbook))] {
        let warm = || {
            let job = Job::new(Request::new(input, &survey, Settings { method, ..Settings::default() })).unwrap();
            let mut search = Search::new(&job, 0).unwrap();
            (0..20).for_each(|_| search.step(&mut || false).unwrap());
            search
        };
        criterion.benchmark_group("generation").sample_size(10).bench_function(name, |bencher| {
            bencher.iter_batched_ref(warm, |search| search.step(&mut || false), BatchSize::PerIteration);
        });
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().warm_up_time(HALF_SECOND).measurement_time(2 * HALF_SECOND).sample_size(20);
    targets = scoring<f32>, scoring<f64>, own_operator, fitting, variation, sorting, generation
}
criterion_main!(benches);

const HALF_SECOND: std::time::Duration = std::time::Duration::from_millis(500);
