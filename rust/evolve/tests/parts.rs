//! The defining property of each part that chooses among individuals.

use parsimon_evolve::gate::{DynamicLimit, Equalisation, Gate, Tarpeian};
use parsimon_evolve::select::*;
use parsimon_evolve::survive::{Fronts, Metropolis, Nsga2, Survival, Ties};
use parsimon_evolve::{Individual, Size, Topology, Workers, stream};
use parsimon_tree::{Node, Tree};
use rand::RngExt;

const DRAWS: usize = 100_000;

/// A chain of `length` nodes.
fn member(length: u32, error: f64) -> Individual {
    let nodes: Vec<Node> =
        (1..=length).rev().map(|size| Node { size, symbol: (size > 1).into(), value: 0.0 }).collect();
    Individual { objectives: vec![error], cost: error, ..Individual::unscored(Tree::from(&nodes[..])) }
}

fn child(length: u32, error: f64, parent: u32) -> Individual {
    let mut child = member(length, error);
    child.birth.parent = Some(parent);
    child
}

fn shares(mut rule: impl Selection, population: &mut [Individual]) -> Vec<f64> {
    rule.prepare(population);
    let (mut rng, mut shares) = (stream(&[1]), vec![0.0; population.len()]);
    (0..DRAWS).for_each(|_| shares[rule.select(population, &mut rng)] += 1.0 / DRAWS as f64);
    shares
}

#[track_caller]
fn assert_near(measured: &[f64], expected: &[f64]) {
    assert!(measured.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.006), "{measured:?} against {expected:?}");
}

fn roulette(pressures: &[Pressure]) -> Pressed {
    Pressed::new(pressures.into(), Box::new(Proportionate::default()))
}

#[test]
fn tournaments_and_the_wheel_give_their_textbook_shares() {
    let population = || [member(5, 0.0), member(3, 1.0), member(1, 1.0), member(9, 3.0)];
    assert_near(&shares(Tournament(2), &mut population()), &[7.0 / 16.0, 0.25, 0.25, 1.0 / 16.0]);
    assert_near(&shares(LexicographicTournament(2), &mut population()), &[7.0, 3.0, 5.0, 1.0].map(|n| n / 16.0));
    assert_near(&shares(roulette(&[Pressure::Adjusted]), &mut population()), &[4.0, 2.0, 2.0, 1.0].map(|n| n / 9.0));
    let charged = Pressed::new(vec![Pressure::Parsimony(1.0)], Box::new(Tournament(2)));
    assert_near(&shares(charged, &mut population()), &[3.0, 5.0, 7.0, 1.0].map(|n| n / 16.0));
    let double = DoubleTournament { qualifier: Box::new(Tournament(1)), pressure: 1.4 };
    assert_near(&shares(double, &mut [member(1, 0.0), member(2, 0.0)]), &[0.25 + 0.5 * 0.7]);
}

#[test]
fn covariant_parsimony_holds_the_mean_length() {
    let mean_selected = |pressures: &[Pressure]| {
        let mut population: Vec<_> = (1..=21).map(|length| member(length, 20.0 / f64::from(length))).collect();
        (1..)
            .zip(shares(roulette(pressures), &mut population))
            .map(|(length, share)| f64::from(length) * share)
            .sum::<f64>()
    };
    assert!(mean_selected(&[Pressure::Adjusted]) > 13.0);
    assert!((mean_selected(&[Pressure::Adjusted, Pressure::Covariant]) - 11.0).abs() < 0.06);
}

#[test]
fn sharing_multiplies_an_error_by_its_niche() {
    let mut population = [member(1, 1.0), member(1, 1.0), member(2, 1.0), member(3, 1.0)];
    let mut workers = Workers::<()>::new(2).unwrap();
    measure_kinship(&mut population, Distance::Structure, (0.8, 1.0), &mut workers, &mut || false).unwrap();
    Pressed::new(vec![Pressure::Sharing], Box::new(Tournament(1))).prepare(&mut population);
    // The two chains share their roots, so their distance is 1 - 2/5.
    assert_near(&population.map(|member| member.cost), &[2.0, 2.0, 1.25, 1.25]);
}

#[test]
fn lexicase_prefers_specialists_and_epsilon_forgives_near_misses() {
    let population = || {
        [[0.0, 9.0], [0.0, 9.0], [9.0, 0.0], [0.5, 0.5], [3.0, 3.0]].map(|cases| {
            let mut member = member(1, 0.0);
            member.conduct.cases = Some(cases.into());
            member
        })
    };
    assert_near(&shares(Lexicase::new(false), &mut population()), &[0.25, 0.25, 0.5, 0.0, 0.0]);
    assert_near(&shares(Lexicase::new(true), &mut population()), &[0.0, 0.0, 0.0, 1.0, 0.0]);
}

#[test]
fn mates_share_their_marker() {
    let (mut population, mut rng) = ([1, 2, 3, 4].map(|length| member(length, 0.0)), stream(&[2]));
    let mut rule = MarkerMating::new(2, Box::new(Tournament(1)));
    rule.prepare(&mut population);
    let mut mates =
        |first| (0..99).map(|_| rule.mate(&population, first, &mut rng)).fold(0, |set, mate| set | 1 << mate);
    assert_eq!([mates(0), mates(1), mates(2)], [0b0001, 0b0010, 0b1100]);
}

#[test]
fn tarpeian_strikes_its_share_of_the_long_only() {
    let mut children: Vec<_> = (0..2 * DRAWS as u32).map(|index| member(2 + index % 2, 0.0)).collect();
    Tarpeian { rate: 0.3, rng: stream(&[3]) }.screen(&mut children, &[member(1, 0.0), member(3, 0.0)]);
    let struck =
        |length| children.iter().filter(|child| child.tree.len() == length && child.error().is_infinite()).count();
    assert_near(&[2, 3].map(|length| struck(length) as f64 / DRAWS as f64), &[0.0, 0.3]);
}

#[test]
fn only_a_new_best_moves_a_dynamic_limit() {
    for (heavy, last) in [(false, 6), (true, 1)] {
        let mut children =
            [(3, 5.0), (6, 5.0), (7, 4.0), (6, 9.0), (2, 3.0), (4, 9.0), (6, 9.0)].map(|it| child(it.0, it.1, 0));
        DynamicLimit::new(Size::Length, 4, heavy).review(&mut children, &[member(1, 8.0)]);
        assert_eq!(children.map(|child| child.tree.len()), [3, 1, 7, 6, 2, 4, last]);
    }
}

#[test]
fn equalisation_keeps_to_its_quotas_but_for_the_best() {
    let (parents, mut gate) = ([1, 1, 1, 3].map(|length| member(length, 5.0)), Equalisation::new(2, true));
    let mut children =
        [(1, 7.0), (2, 7.0), (1, 7.0), (1, 6.0), (4, 9.0), (9, 5.0), (9, 4.0)].map(|it| member(it.0, it.1));
    gate.begin(&parents);
    gate.review(&mut children, &parents);
    assert_eq!(children.map(|child| child.tree.len()), [1, 2, 0, 1, 4, 0, 9]);
}

#[test]
fn annealing_takes_a_worse_child_with_boltzmanns_probability() {
    let taken = |temperature, strict, error| {
        let mut rule = Metropolis { temperature, cooling: 1.0, strict, rng: stream(&[4]) };
        let trial = |_: &usize| {
            let mut pool = [member(1, 1.0), child(2, error, 0)];
            rule.arrange(&mut pool, 1, 1) == 1 && pool[0].tree.len() == 2
        };
        (0..DRAWS).filter(trial).count() as f64 / DRAWS as f64
    };
    let measured = [taken(2.0, false, 2.0), taken(0.0, false, 2.0), taken(0.0, false, 1.0), taken(0.0, true, 1.0)];
    assert_near(&measured, &[(-0.5f64).exp(), 0.0, 1.0, 0.0]);
}

#[test]
fn fronts_agree_with_peeling_by_brute_force() {
    let mut rng = stream(&[5]);
    for objectives in (1..=4).cycle().take(40) {
        let points: Vec<Vec<f64>> =
            (0..60).map(|_| (0..objectives).map(|_| rng.random_range(0..5).into()).collect()).collect();
        for ties in [Ties::Share, Ties::EarlierDominates] {
            let dominates = |a: usize, b: usize| {
                let breaks_tie = points[a] != points[b] || ties == Ties::EarlierDominates && a < b;
                points[a].iter().zip(&points[b]).all(|(a, b)| a <= b) && breaks_tie
            };
            let mut left: Vec<usize> = (0..points.len()).collect();
            for front in Fronts::default().sort(0..points.len(), |index| &points[index], ties) {
                let (rest, free): (Vec<_>, Vec<_>) = left.iter().partition(|&&b| left.iter().any(|&a| dominates(a, b)));
                front.sort_unstable();
                assert_eq!(*front, free);
                left = rest;
            }
            assert!(left.is_empty());
        }
    }
}

#[test]
fn nsga2_cuts_the_most_crowded_and_its_costs_follow_the_crowded_comparison() {
    let points = [[0.0, 10.0], [1.0, 8.0], [2.0, 7.0], [10.0, 0.0], [11.0, 11.0]];
    let mut pool = points.map(|point| Individual { objectives: point.into(), ..member(1, 0.0) });
    let mut rule = Nsga2::new(Ties::Share);
    rule.arrange(&mut pool, 0, 5);
    assert_near(&[pool[1].crowding, pool[2].crowding], &[0.2 + 0.3, 0.9 + 0.8]);
    assert!([0, 2, 1, 4].map(|index| rule.cost(&pool[index])).is_sorted_by(|a, b| a < b));
    assert_eq!(rule.arrange(&mut pool, 0, 3), 3);
    assert_eq!([0, 1, 2].map(|index| pool[index].error()), [0.0, 2.0, 10.0]);
}

#[test]
fn demes_receive_from_their_neighbours() {
    assert_eq!(Topology::Ring.sources(0, 5), [4]);
    assert_eq!(Topology::Torus.sources(0, 12), [1, 3, 4, 8]);
    assert_eq!(Topology::Torus.sources(6, 12), [2, 5, 7, 10]);
    assert!(Topology::Torus.sources(0, 1).is_empty());
}
