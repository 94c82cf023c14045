//! The user's names for columns, resolved to one role a column.

use crate::origin::Origin;
use crate::{Error, Roles};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Target,
    Counts,
    Weights,
    Time,
    LabelEnd,
    Group,
    Fold,
    Feature,
    Dropped,
}

impl Role {
    fn option(self) -> &'static str {
        match self {
            Self::Target => "⟨target⟩",
            Self::Counts => "⟨counts⟩",
            Self::Weights => "⟨weights⟩",
            Self::Time => "⟨time⟩",
            Self::LabelEnd => "⟨label-end⟩",
            Self::Group => "⟨group⟩",
            Self::Fold => "⟨fold-column⟩",
            Self::Feature => "⟨features⟩",
            Self::Dropped => "⟨drop⟩",
        }
    }
}

/// What the user said of each column, in file order.
pub(super) struct Assignment {
    pub(super) roles: Vec<Option<Role>>,
    pub(super) is_categorical: Vec<bool>,
    pub(super) is_numeric: Vec<bool>,
    /// These may have a role as well. One that has none counts as dropped, once its labels have been read.
    pub(super) entity: Option<usize>,
    pub(super) clusters: Vec<usize>,
    pub(super) absorbed: Vec<usize>,
    pub(super) size: Option<usize>,
    /// Whether nothing else was said of the declared entity, so that it could still become a predictor.
    pub(super) entity_is_open: bool,
}

impl Assignment {
    pub(super) fn new(origin: &Origin, roles: &Roles) -> Result<Self, Error> {
        if roles.counts.is_some()
            && let Some(weights) = &roles.weights
        {
            let remedy = "⟨counts⟩ is given too, and a row has one or the other".to_owned();
            return Err(Error::InvalidOption {
                option: "⟨weights⟩",
                value: weights.clone(),
                remedy,
            });
        }
        let width = origin.names.all.len();
        let mut assignment = Self {
            roles: vec![None; width],
            is_categorical: vec![false; width],
            is_numeric: vec![false; width],
            entity: None,
            clusters: Vec::new(),
            absorbed: Vec::new(),
            size: None,
            entity_is_open: false,
        };
        let clash = |column, first: Role, second| Error::TwoRoles {
            file: origin.file.clone(),
            column: origin.name(column).to_owned(),
            first: first.option(),
            second,
        };
        let named = [
            (Role::Target, roles.target.as_slice()),
            (Role::Counts, roles.counts.as_slice()),
            (Role::Weights, roles.weights.as_slice()),
            (Role::Time, roles.time.as_slice()),
            (Role::LabelEnd, roles.label_end.as_slice()),
            (Role::Group, roles.group.as_slice()),
            (Role::Fold, roles.fold.as_slice()),
            (Role::Feature, roles.features.as_deref().unwrap_or_default()),
            (Role::Dropped, &roles.drop),
        ];
        for (role, names) in named {
            for name in &origin.rejoin(names) {
                let column = origin.require(name, &format!("for {}", role.option()))?;
                if let Some(first) = assignment.roles[column]
                    .replace(role)
                    .filter(|&first| first != role)
                {
                    return Err(clash(column, first, role.option()));
                }
            }
        }
        for name in &origin.rejoin(&roles.categorical) {
            let column = origin.require(name, "for ⟨categorical⟩")?;
            if let Some(first @ (Role::Counts | Role::Weights | Role::Time)) =
                assignment.roles[column]
            {
                return Err(clash(column, first, "⟨categorical⟩"));
            }
            assignment.is_categorical[column] = true;
        }
        for name in &origin.rejoin(&roles.numeric) {
            let column = origin.require(name, "for ⟨numeric⟩")?;
            if assignment.is_categorical[column] {
                let file = origin.file.clone();
                return Err(Error::TwoRoles {
                    file,
                    column: name.clone(),
                    first: "⟨categorical⟩",
                    second: "⟨numeric⟩",
                });
            }
            assignment.is_numeric[column] = true;
        }
        assignment.add_second_roles(origin, roles)?;
        Ok(assignment)
    }

    fn add_second_roles(&mut self, origin: &Origin, roles: &Roles) -> Result<(), Error> {
        use Role::{Counts, Dropped, Feature, Fold, Group, Time, Weights};
        let find = |names: &[String],
                    option: &'static str,
                    allowed: &[Role]|
         -> Result<Vec<usize>, Error> {
            let mut columns = Vec::new();
            for name in origin.rejoin(names) {
                let column = origin.require(&name, &format!("for {option}"))?;
                if let Some(first) = self.roles[column].filter(|role| !allowed.contains(role)) {
                    return Err(Error::TwoRoles {
                        file: origin.file.clone(),
                        column: origin.name(column).to_owned(),
                        first: first.option(),
                        second: option,
                    });
                }
                if !columns.contains(&column) {
                    columns.push(column);
                }
            }
            Ok(columns)
        };
        let entity = find(
            roles.entity.as_slice(),
            "⟨entity⟩",
            &[Group, Feature, Dropped],
        )?
        .pop();
        let clusters = find(
            &roles.clusters,
            "⟨cluster⟩",
            &[Time, Group, Fold, Feature, Dropped, Counts, Weights],
        )?;
        let absorbed = find(&roles.absorbed, "⟨absorb⟩", &[Time, Group, Feature])?;
        let size = find(roles.size.as_slice(), "⟨exposure⟩ or ⟨trials⟩", &[Feature])?.pop();
        if let Some(column) = size {
            self.roles[column] = Some(Feature);
            self.is_numeric[column] = !self.is_categorical[column];
        }
        for &column in &absorbed {
            self.is_categorical[column] = true;
            self.roles[column] = self.roles[column]
                .filter(|&role| role != Feature)
                .or(Some(Dropped));
        }
        self.entity_is_open =
            entity.is_some_and(|column| !self.is_named(column)) && roles.features.is_none();
        for &column in entity.iter().chain(&clusters) {
            if !self.is_named(column) {
                self.roles[column] = Some(Dropped);
            }
        }
        self.entity = entity;
        self.clusters = clusters;
        self.absorbed = absorbed;
        self.size = size;
        Ok(())
    }

    /// Whether a column's labels are read whatever its role.
    pub(super) fn labels_rows(&self, column: usize) -> bool {
        self.entity == Some(column)
            || self.clusters.contains(&column)
            || self.absorbed.contains(&column)
    }

    /// Whether the user has said what kind of predictor a column is, or that it is one.
    pub(super) fn is_named(&self, column: usize) -> bool {
        self.roles[column].is_some() || self.is_categorical[column] || self.is_numeric[column]
    }

    pub(super) fn column(&self, role: Role) -> Option<usize> {
        self.roles.iter().position(|&given| given == Some(role))
    }
}
