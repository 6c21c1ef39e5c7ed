//! Scores vectors by a model of `svm-train`'s. `svm-predict` would give only each score's sign.

use serde_json::Value;
use std::collections::BTreeMap;
use std::path::Path;
use xtask::Result;

/// How many of the listed sequences are compared, evenly spread over the ranks.
const COMPARED: usize = 200;

type Vector = BTreeMap<u32, f64>;

/// A label or an alpha, and the vector after it.
fn parse(line: &str) -> Result<(f64, Vector)> {
    let mut words = line.split_whitespace();
    let first = words.next().ok_or("a line of LIBSVM's is empty")?.parse()?;
    let entry = |word: &str| {
        let (index, value) = word.split_once(':').ok_or("an entry of LIBSVM's has no index")?;
        Ok((index.parse()?, value.parse()?))
    };
    Ok((first, words.map(entry).collect::<Result<_>>()?))
}

fn squared_distance(a: &Vector, b: &Vector) -> f64 {
    let of_a = a.iter().map(|(index, value)| value - b.get(index).unwrap_or(&0.0));
    let only_b = b.iter().filter(|(index, _)| !a.contains_key(index)).map(|(_, value)| *value);
    of_a.chain(only_b).map(|difference| difference * difference).sum()
}

/// Pairs of our score and LIBSVM's. `rows` are the sequences that `mine` has listed for a file of
/// sequences, `vectors` is what it wrote, and `model` is what `svm-train` made of that.
pub fn scores(rows: &[Value], vectors: &Path, model: &Path) -> Result<Vec<(f64, f64)>> {
    let (vectors, model) = (std::fs::read_to_string(vectors)?, std::fs::read_to_string(model)?);
    let (head, supports) = model.split_once("\nSV\n").ok_or("the model has no vectors")?;
    let setting = |name: &str| -> Result<f64> {
        let value = head.lines().find_map(|line| line.strip_prefix(name));
        Ok(value.ok_or("the model lacks a setting")?.trim().parse()?)
    };
    let (gamma, rho) = (setting("gamma")?, setting("rho")?);
    let supports = supports.lines().map(parse).collect::<Result<Vec<_>>>()?;
    let lines = Vec::from_iter(vectors.lines());
    let both = |row: &Value| {
        let line = row["index"].as_u64().and_then(|index| lines.get(index as usize - 1));
        let vector = parse(line.ok_or("a sequence has no vector")?)?.1;
        let terms = supports
            .iter()
            .map(|(alpha, support)| alpha * (-gamma * squared_distance(support, &vector)).exp());
        Ok((row["score"].as_f64().ok_or("a row has no score")?, terms.sum::<f64>() - rho))
    };
    rows.iter().step_by(rows.len().div_ceil(COMPARED).max(1)).map(both).collect()
}
