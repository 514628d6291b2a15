//! Prints a syntax tree as the service's planner does. The text parses back to the same tree.

use std::fmt::{Display, Formatter, Result};

use cosmolite_model::{Number, Value, json};

use super::lexer::{OPERATORS, is_name};
use super::{
    BinaryOp, Column, Connective, Expr, ExprKind, OrderBy, Projection, Select, SortKey, Source,
    SubqueryKind, UnaryOp,
};

/// The planner wraps each link of a chain in parentheses. We print a longer chain flat, so that
/// its rewritten query stays within the limit on parentheses.
const WRAPPED_TERMS_MAX: usize = 8;

/// Displays its items with commas between them.
struct Listed<I>(I);

impl<I: IntoIterator<Item: Display> + Clone> Display for Listed<I> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        for (index, item) in self.0.clone().into_iter().enumerate() {
            f.write_str(if index == 0 { "" } else { ", " })?;
            item.fmt(f)?;
        }
        Ok(())
    }
}

/// Displays as a string literal.
struct Quoted<'a>(&'a str);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let mut text = String::new();
        json::write_string(self.0, &mut text);
        f.write_str(&text)
    }
}

impl Display for Select {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.write_str(if self.distinct { "SELECT DISTINCT " } else { "SELECT " })?;
        if let Some(top) = &self.top {
            write!(f, "TOP {top} ")?;
        }
        self.projection.node.fmt(f)?;
        for (index, source) in self.sources.iter().enumerate() {
            write!(f, "\n{} {source}", if index == 0 { "FROM" } else { "JOIN" })?;
        }
        if let Some(filter) = &self.filter {
            write!(f, "\nWHERE {filter}")?;
        }
        if !self.group_by.is_empty() {
            write!(f, "\nGROUP BY {}", Listed(&self.group_by))?;
        }
        match self.order_by.as_ref().map(|order| &order.node) {
            Some(OrderBy::Keys(keys)) => write!(f, "\nORDER BY {}", Listed(keys))?,
            Some(OrderBy::Rank(score)) => write!(f, "\nORDER BY RANK {score}")?,
            None => {}
        }
        if let Some((offset, limit)) = &self.offset_limit {
            write!(f, "\nOFFSET {offset} LIMIT {limit}")?;
        }
        Ok(())
    }
}

impl Display for Projection {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Self::Star => f.write_str("*"),
            Self::Value(value) => write!(f, "VALUE {value}"),
            Self::Columns(columns) => Listed(columns).fmt(f),
        }
    }
}

impl Display for Column {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match &self.alias {
            Some(alias) if is_name(&alias.node) => write!(f, "{} AS {}", self.expr, alias.node),
            Some(alias) => write!(f, "{} AS {}", self.expr, Quoted(&alias.node)),
            None => self.expr.fmt(f),
        }
    }
}

impl Display for Source {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match &self.alias {
            Some(alias) if self.iterates => write!(f, "{} IN {}", alias.node, self.input),
            Some(alias) => write!(f, "{} AS {}", self.input, alias.node),
            None => self.input.fmt(f),
        }
    }
}

impl Display for SortKey {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let direction = self.descending.map(|down| if down { " DESC" } else { " ASC" });
        write!(f, "{}{}", self.expr, direction.unwrap_or_default())
    }
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let not = |negated: &bool| if *negated { "NOT " } else { "" };
        match &*self.kind {
            ExprKind::Literal(value) => literal(value, f),
            ExprKind::Parameter(name) | ExprKind::Name(name) => f.write_str(name),
            ExprKind::Array(elements) => write!(f, "[{}]", Listed(elements)),
            ExprKind::Object(members) => {
                let members = members.iter().map(|(name, value)| Member(&name.node, value));
                write!(f, "{{{}}}", Listed(members))
            }
            // A dot would become part of the number.
            ExprKind::Member(base, name)
                if matches!(*base.kind, ExprKind::Literal(Value::Number(_))) =>
            {
                write!(f, "({base}).{name}")
            }
            ExprKind::Member(base, name) => write!(f, "{base}.{name}"),
            ExprKind::Index(base, index) => write!(f, "{base}[{index}]"),
            ExprKind::Unary(op, operand) => write!(f, "({op} {operand})"),
            ExprKind::Binary(op, left, right) => write!(f, "({left} {op} {right})"),
            ExprKind::Run(first, rest) => {
                write!(f, "({first}")?;
                rest.iter().try_for_each(|(op, next)| write!(f, " {op} {next}"))?;
                f.write_str(")")
            }
            ExprKind::Chain(connective, terms) => chain(*connective, terms, f),
            ExprKind::Conditional { condition, then, otherwise } => {
                write!(f, "({condition} ? {then} : {otherwise})")
            }
            ExprKind::In { negated, operand, list } => {
                write!(f, "({operand} {}IN ({}))", not(negated), Listed(list))
            }
            ExprKind::Between { negated, operand, low, high } => {
                write!(f, "({operand} {}BETWEEN {low} AND {high})", not(negated))
            }
            ExprKind::Like { negated, operand, pattern, escape } => {
                write!(f, "({operand} {}LIKE {pattern}", not(negated))?;
                escape.iter().try_for_each(|escape| write!(f, " ESCAPE {escape}"))?;
                f.write_str(")")
            }
            ExprKind::Call(name, arguments) => write!(f, "{}({})", name.node, Listed(arguments)),
            ExprKind::Udf(name, arguments) => write!(f, "udf.{name}({})", Listed(arguments)),
            ExprKind::Subquery(SubqueryKind::Scalar, select) => write!(f, "({select})"),
            ExprKind::Subquery(SubqueryKind::Exists, select) => write!(f, "EXISTS({select})"),
            ExprKind::Subquery(SubqueryKind::Array, select) => write!(f, "ARRAY({select})"),
            ExprKind::Subquery(SubqueryKind::First, select) => write!(f, "FIRST({select})"),
            ExprKind::Subquery(SubqueryKind::Last, select) => write!(f, "LAST({select})"),
        }
    }
}

struct Member<'a>(&'a str, &'a Expr);

impl Display for Member<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        write!(f, "{}: {}", Quoted(self.0), self.1)
    }
}

impl Display for BinaryOp {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let (spelling, _) =
            OPERATORS.iter().find(|(_, known)| known == self).ok_or(std::fmt::Error)?;
        f.write_str(spelling)
    }
}

impl Display for UnaryOp {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.write_str(match self {
            Self::Not => "NOT",
            Self::Minus => "-",
            Self::Plus => "+",
            Self::BitNot => "~",
        })
    }
}

fn chain(connective: Connective, terms: &[Expr], f: &mut Formatter<'_>) -> Result {
    let word = if connective == Connective::And { "AND" } else { "OR" };
    let wrapped = terms.len() <= WRAPPED_TERMS_MAX;
    write!(f, "{}{}", "(".repeat(if wrapped { terms.len() - 1 } else { 1 }), terms[0])?;
    for term in &terms[1..] {
        write!(f, " {word} {term}{}", if wrapped { ")" } else { "" })?;
    }
    f.write_str(if wrapped { "" } else { ")" })
}

/// A fraction has 17 significant digits, less the zeros at their end.
fn literal(value: &Value, f: &mut Formatter<'_>) -> Result {
    match *value {
        Value::Number(Number::Float(float)) if float.fract().abs() > 0.0 && float.abs() >= 1e-4 => {
            let decimals = 16 - float.abs().log10().floor() as isize;
            let digits = format!("{float:.*}", decimals.max(1) as usize);
            // The logarithm can be off by one just below a power of ten.
            let exact = digits.parse() == Ok(float);
            if exact { f.write_str(digits.trim_end_matches('0')) } else { value.fmt(f) }
        }
        _ => value.fmt(f),
    }
}
