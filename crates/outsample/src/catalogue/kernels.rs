//! The methods that work on standardised rows: neighbours, kernels and the network.

use classify::{Kernel, KernelFisher, Knn, Network, Svm};
use risk::Simpler::{Larger, Smaller};
use risk::{AnyLearner, AnyModel, Task, Tunable};

use super::Domain::{self, Choice, Finite, NonNegative, NonNegativeOrAuto, Positive, Whole};
use super::arguments::Setter;
use super::densities::{PRIORS, shrinks_automatically};
use super::entry::any;
use super::{Arguments, Entry, Parameter, Recipe, Usage, cost};

const KERNEL: &[Parameter] = &[
    Parameter::one(
        "kernel",
        "KIND",
        Choice(&["rbf", "linear", "polynomial", "sigmoid"]),
        "The similarity between two rows",
    )
    .or("rbf"),
    Parameter::list(
        "gamma",
        "X,…",
        Positive,
        "The kernel's scale (default: 1/k on standardised columns)",
    ),
    Parameter::list(
        "kernel-degree",
        "D,…",
        Whole(1, u8::MAX as u64),
        "The polynomial kernel's degree (default: 3)",
    ),
    Parameter::list(
        "kernel-offset",
        "X,…",
        Finite,
        "The constant in the polynomial or sigmoid kernel (default: 1)",
    ),
];

pub(super) const KERNEL_FISHER: Entry = Entry::new(
    "kernel-fisher",
    "Fisher's discriminant with a kernel, for two classes",
    &[
        PRIORS,
        &[Parameter::list(
            "shrinkage",
            "auto|X,…",
            NonNegativeOrAuto,
            "What is added to the diagonal of the scatter matrix; `auto` tunes it",
        )
        .or("auto")],
        KERNEL,
    ],
    |arguments, context| {
        let mut fisher = arguments.with_numbers(
            "priors",
            KernelFisher::default().standardize(context.standardize),
            KernelFisher::priors,
        );
        if !shrinks_automatically(arguments)? {
            fisher = fisher.shrinkage_grid(arguments.numbers("shrinkage"));
        }
        Ok(Recipe::new(
            Task::Classification,
            at_each_kernel(
                arguments,
                &fisher,
                KernelFisher::kernel,
                KernelFisher::gamma,
            )?,
        )
        .of_fisher())
    },
);

pub(super) const SVM: Entry = Entry::new(
    "svm",
    "A support vector machine",
    &[
        &[
            Parameter::list(
                "cost",
                "C,…",
                Positive,
                "The price of a row inside the margin (default: tuned)",
            ),
            Parameter::flag("hard-margin", "Allow no row inside the margin"),
            Parameter::flag(
                "probabilities",
                "Give probabilities, calibrated on the folds; ⟨costs⟩ implies it",
            ),
        ],
        KERNEL,
    ],
    |arguments, context| {
        Usage::refuse(
            arguments.has("hard-margin") && arguments.has("cost"),
            "⟨hard-margin⟩ cannot be used with ⟨cost⟩",
        )?;
        let mut svm = arguments.with_numbers(
            "cost",
            Svm::default().standardize(context.standardize),
            Svm::cost_grid,
        );
        if arguments.has("hard-margin") {
            svm = svm.hard_margin();
        }
        let learner_splits = arguments.has("probabilities") || context.needs_probabilities;
        if learner_splits {
            svm = svm.calibrated_on(context.folds);
        }
        let learner = at_each_kernel(arguments, &svm, Svm::kernel, Svm::gamma)?;
        Ok(Recipe {
            learner_splits,
            gives_probabilities: learner_splits,
            ..Recipe::new(Task::Classification, learner)
        })
    },
)
.compared_with(|_, _| vec![("probabilities", true.into())]);

pub(super) const KNN: Entry = Entry::new(
    "knn",
    "Nearest neighbours",
    &[&[Parameter::list(
        "neighbors",
        "K,…",
        Domain::COUNT,
        "The number of neighbours (default: tuned)",
    )]],
    |arguments, context| {
        let knn = Knn::default()
            .standardize(context.standardize)
            .seed(context.seed);
        Ok(Recipe::new(
            Task::Either,
            any(arguments.with_counts("neighbors", knn, Knn::neighbor_grid)),
        ))
    },
)
.costing(cost::knn);

pub(super) const NETWORK: Entry = Entry::new(
    "network",
    "A neural network with one hidden layer",
    &[&[
        Parameter::list(
            "hidden",
            "P,…",
            Domain::COUNT,
            "The number of hidden units (default: tuned)",
        ),
        Parameter::list(
            "decay",
            "X,…",
            NonNegative,
            "The factor on the sum of squared weights, which is added to the summed loss (default: 0.5)",
        ),
        Parameter::list(
            "starts",
            "N,…",
            Domain::COUNT,
            "The number of random starts, of which the best is kept (default: 3)",
        ),
    ]],
    |arguments, context| {
        let network = Network::default()
            .standardize(context.standardize)
            .seed(context.seed);
        let network = arguments.with_counts("hidden", network, Network::hidden_grid);
        let setters: [Setter<Network>; 2] = [
            ("decay", Larger, Network::decay),
            ("starts", Smaller, |network, starts| {
                network.starts(starts as usize)
            }),
        ];
        Ok(Recipe::new(
            Task::Either,
            arguments.grid(network, &setters, &any),
        ))
    },
);

#[derive(Clone, Copy)]
struct KernelShape {
    gamma: Option<f64>,
    degree: u8,
    offset: f64,
}

/// The learner that has these two setters, at each kernel and γ.
fn at_each_kernel<L: Clone + Tunable<Model: Into<AnyModel>> + 'static>(
    arguments: &Arguments,
    learner: &L,
    set_kernel: fn(L, Kernel) -> L,
    set_gamma: fn(L, f64) -> L,
) -> Result<AnyLearner, Usage> {
    let name = arguments.word("kernel").unwrap_or_default();
    Usage::refuse(
        name == "linear" && arguments.has("gamma"),
        "the linear kernel has no ⟨gamma⟩",
    )?;
    Usage::refuse(
        name != "polynomial" && arguments.has("kernel-degree"),
        "⟨kernel-degree⟩ needs ⟨kernel polynomial⟩",
    )?;
    Usage::refuse(
        matches!(name, "rbf" | "linear") && arguments.has("kernel-offset"),
        "⟨kernel-offset⟩ needs ⟨kernel polynomial⟩ or sigmoid",
    )?;
    let setters: [Setter<KernelShape>; 3] = [
        ("gamma", Smaller, |shape, gamma| KernelShape {
            gamma: Some(gamma),
            ..shape
        }),
        ("kernel-degree", Smaller, |shape, degree| KernelShape {
            degree: degree as u8,
            ..shape
        }),
        ("kernel-offset", Larger, |shape, offset| KernelShape {
            offset,
            ..shape
        }),
    ];
    let make = |KernelShape {
                    gamma,
                    degree,
                    offset,
                }| {
        let kernel = match name {
            "linear" => Kernel::Linear,
            "polynomial" => Kernel::Polynomial { degree, offset },
            "sigmoid" => Kernel::Sigmoid { offset },
            _ => Kernel::Rbf,
        };
        let learner = set_kernel(learner.clone(), kernel);
        any(match gamma {
            Some(gamma) => set_gamma(learner, gamma),
            None => learner,
        })
    };
    Ok(arguments.grid(
        KernelShape {
            gamma: None,
            degree: 3,
            offset: 1.0,
        },
        &setters,
        &make,
    ))
}
