//! The syntax tree. Trees are equal when they say the same, wherever in a text they stand.

use cosmolite_model::{Text, Value};

use crate::error::Span;

#[derive(Clone, Debug)]
pub(crate) struct Spanned<T> {
    pub node: T,
    pub span: Span,
}

impl<T: PartialEq> PartialEq for Spanned<T> {
    fn eq(&self, other: &Self) -> bool {
        self.node == other.node
    }
}

pub(crate) type Name = Spanned<Text>;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Select {
    pub distinct: bool,
    /// A number or a parameter, as are `offset` and `limit`.
    pub top: Option<Expr>,
    pub projection: Spanned<Projection>,
    /// The `FROM` source, then one for each `JOIN`.
    pub sources: Vec<Source>,
    pub filter: Option<Expr>,
    pub group_by: Vec<Expr>,
    pub order_by: Option<Spanned<OrderBy>>,
    pub offset_limit: Option<(Expr, Expr)>,
    pub spans: ClauseSpans,
}

/// Where a select and its counted clauses stand, keywords included.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ClauseSpans {
    pub whole: Span,
    pub top: Span,
    pub offset_limit: Span,
}

impl PartialEq for ClauseSpans {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Projection {
    Star,
    Value(Expr),
    Columns(Vec<Column>),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Column {
    pub expr: Expr,
    pub alias: Option<Name>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Source {
    /// A path that starts with a name, or a subquery.
    pub input: Expr,
    pub alias: Option<Name>,
    /// Written `alias IN input`.
    pub iterates: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum OrderBy {
    Keys(Vec<SortKey>),
    Rank(Expr),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct SortKey {
    pub expr: Expr,
    /// `None` if no direction was written.
    pub descending: Option<bool>,
}

#[derive(Clone, Debug)]
pub(crate) struct Expr {
    pub kind: Box<ExprKind>,
    pub span: Span,
    /// The levels from here to the deepest leaf, which bounds every recursion over the tree.
    pub height: usize,
}

impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ExprKind {
    Literal(Value),
    Parameter(Text),
    Name(Text),
    Array(Vec<Expr>),
    Object(Vec<(Name, Expr)>),
    /// `base.name`
    Member(Expr, Text),
    /// `base[index]`
    Index(Expr, Expr),
    Unary(UnaryOp, Expr),
    Binary(BinaryOp, Expr, Expr),
    /// The tail of a long chain of operators of one level, kept flat. They apply from the left.
    Run(Expr, Vec<(BinaryOp, Expr)>),
    /// Two terms or more, kept flat so that a long chain needs no recursion.
    Chain(Connective, Vec<Expr>),
    Conditional {
        condition: Expr,
        then: Expr,
        otherwise: Expr,
    },
    In {
        negated: bool,
        operand: Expr,
        list: Vec<Expr>,
    },
    Between {
        negated: bool,
        operand: Expr,
        low: Expr,
        high: Expr,
    },
    Like {
        negated: bool,
        operand: Expr,
        pattern: Expr,
        escape: Option<Expr>,
    },
    Call(Name, Vec<Expr>),
    Udf(Text, Vec<Expr>),
    Subquery(SubqueryKind, Box<Select>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SubqueryKind {
    Scalar,
    Exists,
    Array,
    First,
    Last,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Connective {
    And,
    Or,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UnaryOp {
    Not,
    Minus,
    Plus,
    BitNot,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Concat,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
    BitAnd,
    BitXor,
    BitOr,
    Coalesce,
    Compare(Comparison),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Expr {
    /// Whether it, or any expression inside it, passes the test.
    pub(crate) fn contains(&self, test: &impl Fn(&ExprKind) -> bool) -> bool {
        let mut found = test(&self.kind);
        self.kind.for_each_child(|child| found = found || child.contains(test));
        found
    }

    /// The arguments, if this is a call of that function.
    pub(crate) fn arguments_of(&self, function: &str) -> Option<&[Self]> {
        let ExprKind::Call(name, arguments) = &*self.kind else { return None };
        name.node.eq_ignore_ascii_case(function).then_some(arguments)
    }

    /// The scores and the weights of `RRF`. Any other expression is its own one score.
    pub(crate) fn fused_scores(&self) -> (&[Self], Option<&Self>) {
        match self.arguments_of("RRF") {
            Some([scores @ .., last]) if !matches!(*last.kind, ExprKind::Call(..)) => {
                (scores, Some(last))
            }
            Some(scores) => (scores, None),
            None => (std::slice::from_ref(self), None),
        }
    }

    /// The name that a path gives to its column or its source: `b` for `a.b` and for `a["b"]`.
    pub(crate) fn implied_name(&self) -> Option<&Text> {
        match &*self.kind {
            ExprKind::Name(name) | ExprKind::Member(_, name) => Some(name),
            ExprKind::Index(_, index) => match &*index.kind {
                ExprKind::Literal(Value::String(name)) => Some(name),
                _ => None,
            },
            _ => None,
        }
    }
}

impl ExprKind {
    /// Visits the expressions directly below this one, those of a subquery included.
    pub(crate) fn for_each_child<'a>(&'a self, mut visit: impl FnMut(&'a Expr)) {
        match self {
            Self::Literal(_) | Self::Parameter(_) | Self::Name(_) => {}
            Self::Array(list) | Self::Chain(_, list) | Self::Call(_, list) | Self::Udf(_, list) => {
                list.iter().for_each(visit);
            }
            Self::Object(members) => members.iter().for_each(|(_, value)| visit(value)),
            Self::Member(only, _) | Self::Unary(_, only) => visit(only),
            Self::Index(left, right) | Self::Binary(_, left, right) => {
                [left, right].into_iter().for_each(visit);
            }
            Self::Conditional { condition: first, then: second, otherwise: third }
            | Self::Between { operand: first, low: second, high: third, .. } => {
                [first, second, third].into_iter().for_each(visit);
            }
            Self::Run(first, rest) => {
                [first].into_iter().chain(rest.iter().map(|(_, next)| next)).for_each(visit);
            }
            Self::In { operand, list, .. } => [operand].into_iter().chain(list).for_each(visit),
            Self::Like { operand, pattern, escape, .. } => {
                [operand, pattern].into_iter().chain(escape).for_each(visit);
            }
            Self::Subquery(_, select) => select.expressions().for_each(visit),
        }
    }
}

impl Select {
    pub(crate) fn sort_keys(&self) -> &[SortKey] {
        match self.order_by.as_ref().map(|order| &order.node) {
            Some(OrderBy::Keys(keys)) => keys,
            _ => &[],
        }
    }

    /// The scoring function of `ORDER BY RANK`.
    pub(crate) fn rank(&self) -> Option<&Expr> {
        match &self.order_by.as_ref()?.node {
            OrderBy::Rank(score) => Some(score),
            OrderBy::Keys(_) => None,
        }
    }

    fn expressions(&self) -> impl Iterator<Item = &Expr> {
        (self.projection.node.expressions())
            .chain(self.sources.iter().map(|source| &source.input))
            .chain(&self.filter)
            .chain(&self.group_by)
            .chain(self.sort_keys().iter().map(|key| &key.expr))
            .chain(self.rank())
    }
}

impl Projection {
    pub(crate) fn expressions(&self) -> impl Iterator<Item = &Expr> {
        let (value, columns) = match self {
            Self::Star => (None, &[][..]),
            Self::Value(value) => (Some(value), &[][..]),
            Self::Columns(columns) => (None, &columns[..]),
        };
        value.into_iter().chain(columns.iter().map(|column| &column.expr))
    }
}

/// Pairs each column with its name: the alias, the implied name, or `$1`, `$2` and so on.
pub(crate) fn named(columns: &[Column]) -> impl Iterator<Item = (Text, &Expr)> {
    let mut unnamed = 0;
    columns.iter().map(move |Column { expr, alias }| {
        let given = alias.as_ref().map(|alias| &alias.node).or(expr.implied_name());
        let name = given.cloned().unwrap_or_else(|| {
            unnamed += 1;
            format!("${unnamed}").into()
        });
        (name, expr)
    })
}

impl Column {
    /// Where its name is written.
    pub(crate) fn name_span(&self) -> Span {
        let Span { start, end } = self.expr.span;
        match (&self.alias, &*self.expr.kind) {
            (Some(alias), _) => alias.span,
            (None, ExprKind::Member(_, name)) => Span { start: end - name.len(), end },
            (None, _) => Span { start, end },
        }
    }
}

impl Source {
    pub(crate) fn span(&self) -> Span {
        match &self.alias {
            Some(alias) if self.iterates => alias.span.to(self.input.span),
            Some(alias) => self.input.span.to(alias.span),
            None => self.input.span,
        }
    }
    pub(crate) fn name(&self) -> Option<&Text> {
        self.alias.as_ref().map(|alias| &alias.node).or(self.input.implied_name())
    }
}
