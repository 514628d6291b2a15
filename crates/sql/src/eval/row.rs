//! What the current document has beyond its text: its sort keys, its distances and its rank.

use cosmolite_model::Value;

use super::Evaluator;
use super::evaluator::BYTES_PER_STEP;
use crate::datum::Datum;
use crate::error::Result;
use crate::host::Row;
use crate::memory::heap_bytes;
use crate::position::{Containers, Position};
use crate::program::{Distance, Expr, INPUT, OrderKey};
use crate::search::Vector;
use crate::sort_hash::sort_key;

impl<'a> Evaluator<'a> {
    pub(crate) fn position(
        &mut self,
        row: Row<'a>,
        order: &[OrderKey],
        containers: Containers,
    ) -> Result<Position> {
        let to_key = |datum: Datum<'a>| match containers {
            Containers::Tied => datum.into_key(),
            Containers::Hashed => sort_key(datum.into_value()),
        };
        self.set_document(row);
        let keys = self.scoped(|evaluator| {
            let mut keys = Vec::with_capacity(order.len());
            for key in order {
                let key = evaluator.scoped(|it| it.evaluate(&key.expr).map(to_key))?;
                evaluator.budget.take(heap_bytes(&key))?;
                keys.push(key);
            }
            Ok(keys)
        })?;
        Ok(Position { keys, number: row.number })
    }

    pub(super) fn distance(&mut self, distance: &Distance) -> Result<Value> {
        let Distance { path, target, .. } = distance;
        let measure = |vector: &Vector| distance.to(vector);
        self.spend(1 + target.size_bytes() / BYTES_PER_STEP)?;
        let kept = self.source.zip(self.current_row());
        if let Some(vector) = kept.and_then(|(source, row)| source.vector(path, row.number)) {
            return Ok(measure(vector).into());
        }
        let vector = match self.evaluate(&Expr::Path(INPUT, path.0.clone()))? {
            Datum::Text(text) => Vector::from_text(text),
            Datum::Value(value) => Vector::from_value(&value),
        };
        Ok(vector.as_ref().and_then(measure).into())
    }

    pub(super) fn rank(&mut self) -> Result<Value> {
        Ok(match self.lone_score.clone() {
            Some(score) => self.value(&score)?.as_f64().map_or(Expr::LAST_RANK, |it| -it).into(),
            None => self.row.and_then(|row| self.ranks.get(&row.number).copied()).into(),
        })
    }

    /// The row that was set last, unless a group has since put an earlier one in the slot.
    fn current_row(&self) -> Option<Row<'a>> {
        let Datum::Text(input) = self.slots[INPUT] else { return None };
        self.row.filter(|row| std::ptr::eq(row.document.view().text(), input.text()))
    }
}
