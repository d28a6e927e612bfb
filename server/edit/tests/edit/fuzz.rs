//! Mutated code, and edits that quote it badly.

use emendo_edit::{Outlined, append, apply, merge, overwrite, replace, rewrite};
use fuzzer::{Rng, fuzz, mutate};

const SAMPLES: [&str; 5] = [
    "import os\nfrom a import (b,\n    c)\n\n\n@cached\ndef 面积(w, h):\n    \"\"\"It’s\n  wide.\"\"\"\n    if w > 10:\n        return 0  # none\n\n    return w * h\n",
    "\u{feff}use a::{b, c};\r\n\r\nimpl A {\r\n\t/* one */\r\n\tfn one(&self) -> u8 {\r\n\t\tcall(\"a\\n\", '{');\r\n\t}\r\n\r\n\tfn two() {}\r\n}",
    "class A {\n  // ... existing code ...\n  b() {\n    return `x\n${1}`;\n  }\n  /* 其余代码不变 */\n  ...\n}\n",
    "     1\tdef a():\n     2\t    pass\n3: x = 1\n-old\n+new\n```python\ny = 2\n```\n",
    "# Title\n\n- one\n  - two  \n\nkey:\n  - a: 1\n  - a: 1\n",
];

fn some_lines(random: &mut Rng, text: &str) -> std::ops::Range<usize> {
    let starts = Vec::from_iter([0, text.len()].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)));
    let first = random.usize(..starts.len());
    let [a, b] = [first, (first + random.usize(1..6)) % starts.len()].map(|line| starts[line]);
    a.min(b)..a.max(b)
}

#[test]
fn an_edit_is_refused_or_keeps_the_form_of_the_file() {
    fuzz(600, &SAMPLES, |text, random| {
        let lines = some_lines(random, text);
        let old = if random.bool() { mutate(random, &[&text[lines.clone()]]) } else { text[lines.clone()].into() };
        let new = mutate(random, &[&*old, &*old, SAMPLES[2], SAMPLES[3]]);
        let [own, given] = [text, &new].map(|text| [Outlined { name: "a".into(), range: some_lines(random, text) }]);
        let spliced = [
            replace(text, &old, &new, false),
            replace(text, &old, &new, true),
            rewrite(text, lines, &new).map(|splice| vec![splice]),
            merge(text, &own, &new, &given),
            Ok(vec![append(text, &new)]),
        ];
        let outcomes = spliced.into_iter().map(|splices| Ok(apply(text, &splices?))).chain([overwrite(text, &new)]);
        for (kind, outcome) in outcomes.enumerate() {
            match outcome {
                Err(refusal) => assert!(refusal.to_string().len() < 8000, "{kind}: {refusal}"),
                Ok(edited) => {
                    let about = format!("{kind}: {old:?} to {new:?} gave {edited:?}");
                    assert!(edited.starts_with('\u{feff}') || !text.starts_with('\u{feff}'), "{about}");
                    let is_crlf = |text: &str| text.matches('\n').count() == text.matches("\r\n").count();
                    // Whoever quotes a CR alone, or one in a file with stray ones, means it.
                    let means_it = old == "\r" || (old.ends_with('\r') && text.replace("\r\n", "").contains('\r'));
                    assert!(is_crlf(&edited) || !is_crlf(text) || !text.contains('\n') || means_it, "{about}");
                }
            }
        }
    });
}
