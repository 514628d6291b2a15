//! Evaluates expressions against the values in the slots.
//!
//! A result counts against the budget until whatever asked for it has a result of its own.

use cosmolite_model::{Object, Text, Value};
use smallvec::SmallVec;

use super::evaluator::{BYTES_PER_STEP, STEPS_PER_CHECK};
use super::{Evaluator, operators};
use crate::datum::{Datum, Size, is_container};
use crate::error::{QueryError, Result};
use crate::functions::Group;
use crate::like::LikePattern;
use crate::memory::{heap_bytes, own_bytes};
use crate::program::{Builtin, Expr, Pattern};
use crate::syntax::{BinaryOp, Comparison, Connective, UnaryOp};

impl<'a> Evaluator<'a> {
    pub(super) fn evaluate(&mut self, expr: &Expr) -> Result<Datum<'a>> {
        let before = self.budget;
        let value = match expr {
            Expr::Constant(value) => Ok(value.clone()),
            Expr::Path(slot, steps) => {
                let root = &self.slots[*slot];
                let found = root.follow(steps);
                let work = match (root, &found) {
                    (Datum::Text(scanned), _) => scanned.text().len() / BYTES_PER_STEP,
                    (_, Datum::Value(value)) => steps_to_read(value),
                    _ => 0,
                };
                return self.spend(1 + work).map(|()| found);
            }
            Expr::Access(base, step) => {
                return self.evaluate(base).map(|base| base.follow(std::slice::from_ref(step)));
            }
            Expr::Computed(_, definition) => return self.evaluate(definition),
            Expr::Binary(BinaryOp::Coalesce, pair) => return self.coalesce(pair),
            Expr::Conditional(parts) => return self.conditional(parts),
            Expr::Subquery(kind, select) => return self.subquery(*kind, select),
            Expr::Array(elements) => self.array(elements),
            Expr::Object(members) => self.object(members),
            Expr::Unary(op, operand) => self.unary(*op, operand),
            Expr::Binary(op, pair) => self.binary(*op, pair),
            Expr::Run(first, rest) => self.run(first, rest),
            Expr::Chain(connective, terms) => self.chain(*connective, terms, Self::truth),
            Expr::Between(parts) => self.between(parts),
            Expr::In(operand, list) => self.in_list(operand, list),
            Expr::InSet(operand, set) => self.in_set(operand, set),
            Expr::Like(operand, pattern) => self.like(operand, pattern),
            Expr::Call(function, arguments) => self.call(*function, arguments),
            Expr::Distance(distance) => self.distance(distance),
            Expr::Masked(both) => self.value(&both.0).map(|value| both.1.apply(&value)),
            Expr::Rank => self.rank(),
            Expr::Udf(name, arguments) => self.udf(name, arguments),
        }?;
        match expr {
            Expr::Constant(_) => {}
            // The parts live on in the whole, and stay counted.
            Expr::Array(_) | Expr::Object(_) => self.budget.take(own_bytes(&value))?,
            _ => {
                self.budget = before;
                self.budget.take(heap_bytes(&value))?;
            }
        }
        self.spend(steps_to_read(&value)).map(|()| Datum::Value(value))
    }

    fn coalesce(&mut self, [first, second]: &[Expr; 2]) -> Result<Datum<'a>> {
        let first = self.evaluate(first)?;
        if first.is_defined() { Ok(first) } else { self.evaluate(second) }
    }

    fn conditional(&mut self, [condition, then, otherwise]: &[Expr; 3]) -> Result<Datum<'a>> {
        let holds = self.truth(condition)? == Some(true);
        self.evaluate(if holds { then } else { otherwise })
    }

    /// A part of a value that is being built, if it is defined.
    fn part(&mut self, expr: &Expr, whole: &mut Size) -> Result<Option<Value>> {
        let part = self.evaluate(expr)?;
        let size = part.size();
        whole.grow(size)?;
        self.spend(1 + size.bytes / BYTES_PER_STEP)?;
        part.is_defined().then(|| self.budget.parse(part)).transpose()
    }

    fn array(&mut self, elements: &[Expr]) -> Result<Value> {
        let (mut array, mut size) = (Vec::with_capacity(elements.len()), Size::default());
        for element in elements {
            array.extend(self.part(element, &mut size)?);
        }
        Ok(array.into())
    }

    fn object(&mut self, members: &[(Text, Expr)]) -> Result<Value> {
        let (mut object, mut size) = (Object::default(), Size::default());
        for (name, value) in members {
            object.extend(self.part(value, &mut size)?.map(|value| (name.clone(), value)));
        }
        Ok(object.into())
    }

    fn unary(&mut self, op: UnaryOp, operand: &Expr) -> Result<Value> {
        Ok(operators::unary(op, &self.value(operand)?))
    }

    fn binary(&mut self, op: BinaryOp, [left, right]: &[Expr; 2]) -> Result<Value> {
        let left = self.evaluate(left)?;
        // Against a scalar, what is inside an array or an object cannot matter.
        if let Some(scalar) = right.as_constant().filter(|value| !is_container(value)) {
            return operators::binary(op, &left.into_key(), scalar);
        }
        let left = self.budget.parse(left)?;
        operators::binary(op, &left, &self.value(right)?)
    }

    fn run(&mut self, first: &Expr, rest: &[(BinaryOp, Expr)]) -> Result<Value> {
        let mut left = self.value(first)?;
        for (op, right) in rest {
            left = self.scoped(|evaluator| match op {
                BinaryOp::Coalesce if left.is_defined() => Ok(left),
                BinaryOp::Coalesce => evaluator.value(right),
                _ => {
                    evaluator.budget.take(own_bytes(&left))?;
                    operators::binary(*op, &left, &evaluator.value(right)?)
                }
            })?;
            self.spend(1 + steps_to_read(&left))?;
        }
        Ok(left)
    }

    /// Three-valued `AND` or `OR`, which stops at the first term that decides it.
    fn chain(
        &mut self,
        connective: Connective,
        terms: &[Expr],
        mut truth: impl FnMut(&mut Self, &Expr) -> Result<Option<bool>>,
    ) -> Result<Value> {
        let deciding = connective == Connective::Or;
        let mut outcome = Some(!deciding);
        self.spend(terms.len())?;
        for term in terms {
            match truth(self, term)? {
                Some(value) if value == deciding => return Ok(deciding.into()),
                Some(_) => {}
                None => outcome = None,
            }
        }
        Ok(outcome.into())
    }

    fn between(&mut self, [operand, low, high]: &[Expr; 3]) -> Result<Value> {
        Ok(operators::between(&self.value(operand)?, &self.value(low)?, &self.value(high)?).into())
    }

    fn in_list(&mut self, operand: &Expr, list: &[Expr]) -> Result<Value> {
        let operand = self.value(operand)?;
        self.chain(Connective::Or, list, |evaluator, listed| {
            let listed = evaluator.scoped(|evaluator| evaluator.value(listed))?;
            Ok(operators::compare(Comparison::Equal, &operand, &listed))
        })
    }

    fn in_set(&mut self, operand: &Expr, set: &[Value]) -> Result<Value> {
        let operand = self.value(operand)?;
        Ok(operand.is_defined().then(|| set.binary_search(&operand).is_ok()).into())
    }

    fn like(&mut self, operand: &Expr, pattern: &Pattern) -> Result<Value> {
        let Value::String(text) = self.value(operand)? else { return Ok(Value::Undefined) };
        let pattern = match pattern {
            Pattern::Fixed(pattern) => pattern,
            Pattern::PerRow(pattern, escape) => match self.value(pattern)? {
                Value::String(pattern) => {
                    self.budget.take(2 * LikePattern::size_bytes(&pattern))?;
                    &LikePattern::new(&pattern, *escape)
                }
                _ => return Ok(Value::Undefined),
            },
        };
        pattern.matches(&text, |steps| self.spend(steps)).map(Value::from)
    }

    fn call(&mut self, Builtin(function): Builtin, arguments: &[Expr]) -> Result<Value> {
        let values = match arguments {
            // SDKs add `IS_DEFINED(c)` to queries, which must not parse the whole document.
            [only] if function.group == Group::Type => {
                SmallVec::from_iter([self.evaluate(only)?.into_key()])
            }
            _ => self.arguments(arguments)?,
        };
        self.spend(4)?;
        self.budget.take(function.working_bytes(&values))?;
        Ok((function.call)(&values, &self.context)?)
    }

    fn arguments(&mut self, arguments: &[Expr]) -> Result<SmallVec<[Value; 3]>> {
        let (mut values, mut size) = (SmallVec::new(), Size::default());
        for argument in arguments {
            values.push(match argument.as_constant() {
                Some(constant) => self.spend(steps_to_read(constant)).map(|()| constant.clone())?,
                None => self.part(argument, &mut size)?.unwrap_or_default(),
            });
        }
        Ok(values)
    }

    fn udf(&mut self, name: &str, arguments: &[Expr]) -> Result<Value> {
        let values = self.arguments(arguments)?;
        // The service skips the call, so a function need not guard against a missing property.
        if !values.iter().all(Value::is_defined) {
            return Ok(Value::Undefined);
        }
        self.spend(STEPS_PER_CHECK)?;
        let udfs = self.environment.udfs.ok_or_else(|| {
            QueryError::refused(format!(
                "The user defined function '{name}' cannot be called here."
            ))
        })?;
        udfs.call(name, &values)
    }
}

/// Whatever takes a value may read all of it. To measure an array or an object would cost as much,
/// so each use of one asks whether to stop.
fn steps_to_read(value: &Value) -> usize {
    match value {
        Value::String(text) => text.len() / BYTES_PER_STEP,
        Value::Array(_) | Value::Object(_) => STEPS_PER_CHECK,
        _ => 0,
    }
}
