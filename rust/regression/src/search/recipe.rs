//! Which parts each method plugs into the loop.

use parsimon_evolve::init::Ptc2;
use parsimon_evolve::select::CrowdedTournament;
use parsimon_evolve::survive::{Nsga2, Ties};
use parsimon_evolve::vary::{
    GaussianNoise, Growth, Mixture, Points, SubtreeCrossover, SubtreeMutation, Switch, Truncation,
};
use parsimon_evolve::{Algorithm, Limits};

use crate::guided::{
    Bend, Collapse, Fill, Graft, HoleCrossover, Jiggle, Loosen, Mended, Prune, Pursuit, Regroup, Relax, TermCrossover,
    WithIntercept,
};
use crate::knowledge::Prior;
use crate::problem::Regression;
use crate::{Guided, Method, Settings, Textbook};

pub fn algorithm(settings: &Settings, prior: &Prior) -> Algorithm<Regression> {
    let (initializer, entrants, variation, survival) = match (settings.method, &prior.template) {
        (Method::Guided(mechanisms), None) => guided(mechanisms, prior.monomials.is_some()),
        (Method::Guided(mechanisms), Some(_)) => guided_in_holes(mechanisms),
        (Method::Nsga2(textbook), _) => nsga2(textbook, settings.max_length),
    };
    let initializer = if prior.template.is_some() { Mixture::default().with(1.0, Fill) } else { initializer };
    Algorithm {
        population_size: settings.population_size,
        limits: Limits { length: settings.max_length, ..Limits::NONE },
        initializer: Box::new(Mended(initializer)),
        selection: Box::new(CrowdedTournament(entrants)),
        variation: Box::new(Mended(variation)),
        survival: Box::new(survival),
        gates: Vec::new(),
        skip_repeats: settings.guided().is_some(),
        spare: Vec::new(),
    }
}

/// How to start, the size of a tournament, how to vary, and how to survive.
type Parts = (Mixture<Regression>, usize, Mixture<Regression>, Nsga2);

fn share(on: bool, weight: f64) -> f64 {
    f64::from(on) * weight
}

fn guided(on: Guided, has_units: bool) -> Parts {
    // Units leave far fewer whole formulas to try, so the operators that build one succeed more often.
    let (pursuit, collapse) = if has_units { (12.0, 18.0) } else { (2.0, 12.0) };
    let initializer = Mixture::default()
        .with(1.0, WithIntercept(Ptc2 { max_length: 9 }))
        .with(share(on.informed_seeds, 0.2), Pursuit);
    let changes = Mixture::default()
        .with(share(on.grafting, 36.0), Graft { replace: false })
        .with(share(on.grafting, 10.0), Graft { replace: true })
        .with(share(on.bending, 10.0), Bend)
        .with(share(on.relaxing, 3.0), Relax)
        .with(share(on.bending, collapse), Collapse)
        .with(10.0, TermCrossover)
        .with(8.0, SubtreeCrossover(Points::Internal(0.7)))
        .with(3.0, SubtreeMutation { max_length: 5 })
        .with(4.0, Switch::Function)
        .with(4.0, Switch::Terminal)
        .with(5.0, Growth)
        .with(2.0, Jiggle);
    let variation = Mixture::default()
        .with(85.0, WithIntercept(changes))
        .with(share(on.snapping, 5.0), Prune)
        .with(share(on.informed_seeds, pursuit), Pursuit)
        .with(8.0, Truncation)
        .with(4.0, Regroup);
    (initializer, 6, variation, Nsga2::new(Ties::EarlierDominates).distinct())
}

/// Without the operators that build a whole formula. A child of the classic ones is dropped if it harms the skeleton.
fn guided_in_holes(on: Guided) -> Parts {
    let changes = Mixture::default()
        .with(share(on.grafting, 36.0), Graft { replace: false })
        .with(share(on.grafting, 12.0), Graft { replace: true })
        .with(share(on.bending, 14.0), Bend)
        .with(share(on.relaxing, 3.0), Relax)
        .with(10.0, HoleCrossover)
        .with(8.0, SubtreeCrossover(Points::Internal(0.7)))
        .with(8.0, SubtreeMutation { max_length: 5 })
        .with(4.0, Switch::Function)
        .with(4.0, Switch::Terminal)
        .with(8.0, Growth);
    let variation = Mixture::default()
        .with(80.0, Loosen(changes))
        .with(share(on.snapping, 5.0), Prune)
        .with(5.0, Jiggle)
        .with(5.0, Fill)
        .with(12.0, Truncation)
        .with(4.0, Regroup);
    let (initializer, entrants, _, survival) = guided(on, false);
    (initializer, entrants, variation, survival)
}

fn nsga2(textbook: Textbook, max_length: usize) -> Parts {
    let mutation = Mixture::default()
        .with(1.0, SubtreeMutation { max_length: 9 })
        .with(1.0, Switch::Function)
        .with(1.0, Switch::Terminal)
        .with(1.0, Truncation)
        .with(1.0, Growth)
        .with(1.0, GaussianNoise(1.0));
    let variation = Mixture::default()
        .with(1.0 - textbook.mutation_rate, SubtreeCrossover(Points::Internal(0.9)))
        .with(textbook.mutation_rate, mutation);
    let ties = if textbook.equal_dominates { Ties::EarlierDominates } else { Ties::Share };
    (Mixture::default().with(1.0, Ptc2 { max_length }), 2, variation, Nsga2::new(ties))
}
