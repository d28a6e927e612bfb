//! Mutated diagrams, charts and tables are refused, or drawn as sound XML.

use fuzzer::fuzz;

use crate::chart::Chart;
use crate::diagram::Diagram;
use crate::{Table, xml};

#[track_caller]
fn assert_sound(written: &str) {
    let document = xml::parse(written).unwrap();
    let places = document.descendants().flat_map(|node| node.attributes());
    for place in places.filter(|it| ["x", "y", "d", "cx", "cy", "width", "height", "points"].contains(&it.name())) {
        assert!(!place.value().contains("NaN") && !place.value().contains("inf"), "{place:?}");
    }
}

#[test]
fn flowcharts() {
    let samples = [
        "---\ntitle: T\n---\ngraph LR; a[\"x<br>#35;\"]-->b & 乙 -- 是 --> c{d} -.->|e| a\n%% f\nc <==> c\n",
        "flowchart TD\nsubgraph g [G]\na((b)):::h\nsubgraph i\nc@{ shape: cyl, label: \"d\" }\nend\nend\ng --> e\na ~~~ i\n\
         classDef h fill:#f00,color:white\nstyle a stroke:#123456\n",
        "mindmap\n root((根))\n  A (one)\n     b[B]\n  ::icon(x)\n  C\n",
    ];
    fuzz(150, &samples, |source, _| {
        let Ok(diagram) = Diagram::new(source) else { return };
        assert_sound(&diagram.picture.svg);
        diagram.drawio().iter().for_each(|written| assert_sound(written));
    });
}

#[test]
fn charts() {
    let fields = r#""title":"T","labels":["甲",2,3],"series":[{"name":"a","values":[1,-2,null]},{"data":[0,5,70]}]"#;
    let kinds = [r#""bar","stacked":true"#, r#""bar","horizontal":true"#, r#""line""#, r#""scatter""#];
    let mut samples = Vec::from(kinds.map(|kind| format!(r#"{{"type":{kind},{fields}}}"#)));
    samples.push(r#"{"type":"pie","labels":["a","b"],"series":[{"values":[1,20]}]}"#.into());
    samples.push(r#"{"type":"scatter","labels":[1,20],"series":[{"values":[3,3]}]}"#.into());
    fuzz(600, &samples, |json, _| {
        let Ok(chart) = serde_json::from_str::<Chart>(json) else { return };
        chart.draw().iter().for_each(|picture| assert_sound(&picture.svg));
    });
}

#[test]
fn tables() {
    fuzz(
        100,
        &["Sales\nmonth,a,b\n2024.10,1,\"1,000.5\"\n2024.11,-2,12%\n", "名;数\n甲;1,5\n乙;(7)\n"],
        |text, _| {
            let (Ok(table), Ok(mut chart)) = (Table::read(text), serde_json::from_str::<Chart>(r#"{"type":"line"}"#))
            else {
                return;
            };
            chart.fill(&table, &[]).and_then(|_| chart.draw()).iter().for_each(|picture| assert_sound(&picture.svg));
        },
    );
}
