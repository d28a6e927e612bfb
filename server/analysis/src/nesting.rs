//! Finds the symbols around a place without looking at all the others. Their ranges may overlap in any way.

use emendo_syntax::Symbol;

/// Each list has an entry for each symbol.
pub(crate) struct Nesting {
    /// The earliest start of this one and those after it.
    earliest: Vec<usize>,
    /// The last one before it that ends later.
    outer: Vec<Option<usize>>,
}

impl Nesting {
    pub fn of(symbols: &[Symbol]) -> Self {
        let mut earliest: Vec<usize> = symbols.iter().map(|symbol| symbol.range.start).collect();
        for index in (1..earliest.len()).rev() {
            earliest[index - 1] = earliest[index - 1].min(earliest[index]);
        }
        let mut outer: Vec<Option<usize>> = Vec::with_capacity(symbols.len());
        for (index, symbol) in symbols.iter().enumerate() {
            let mut earlier = std::iter::successors(index.checked_sub(1), |&earlier| outer[earlier]);
            let found = earlier.find(|&earlier| symbols[earlier].range.end > symbol.range.end);
            outer.push(found);
        }
        Self { earliest, outer }
    }

    /// Of the symbols that this was made of, the last first.
    pub fn around<'a>(&'a self, symbols: &'a [Symbol], offset: usize) -> impl Iterator<Item = &'a Symbol> {
        let last = self.earliest.partition_point(|&start| start <= offset).checked_sub(1);
        let next = move |&index: &usize| match symbols[index].range.end > offset {
            true => index.checked_sub(1),
            false => self.outer[index],
        };
        std::iter::successors(last, next).map(|index| &symbols[index]).filter(move |it| it.range.contains(&offset))
    }
}

#[cfg(test)]
mod tests {
    use emendo_syntax::Kind;

    use super::*;

    #[test]
    fn finds_what_a_look_at_every_symbol_finds() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let symbol = |number: u32| {
                let start = 2 * number as usize + random.usize(..5);
                let range = start..start + random.usize(..12);
                Symbol { name: String::new(), kind: Kind::Function, depth: 0, range, line: number, last_line: number }
            };
            let symbols: Vec<Symbol> = (0..10).map(symbol).collect();
            let nesting = Nesting::of(&symbols);
            for offset in 0..35 {
                let expected = symbols.iter().rev().filter(|symbol| symbol.range.contains(&offset));
                assert!(nesting.around(&symbols, offset).eq(expected), "{offset} in {symbols:?}");
            }
        }
    }
}
