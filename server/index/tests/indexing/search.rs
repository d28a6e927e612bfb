//! What a query finds first.

use emendo_index::{Query, excerpt};

use crate::project::Project;

const CART: &str = "from shop.tax import rate\n\nMAX_ITEMS = 50\n\nclass Cart:\n    def add(self, item):\n        \
    raise ValueError(\"this basket cannot hold any more of these things\")\n\n    def total_price(self):\n        \
    return sum(self.items) * rate()\n";

fn shop() -> Project {
    Project::new(&[
        ("src/shop/cart.py", CART),
        (
            "src/shop/order.py",
            "class Order:\n    def add(self, cart):\n        self.due = cart.total_price() + cart.total_price()\n",
        ),
        ("src/shop/tax.py", "# 按地区计算税率\ndef rate():\n    return 1.1\n\ndef refund():\n    return 0\n"),
        ("web/src/retry.ts", "export function retryWithBackoff() {}\n\nexport function sleep() {\n  wait()\n}\n"),
        ("tests/test_cart.py", "def test_total_price():\n    assert Cart().total_price() == 0\n"),
        ("vendor/lib/cart.py", CART),
        ("README.md", "# Shop\n\n## Installing\n\nRun the installer, then restart.\n\n## 退款流程\n\n请联系客服。\n"),
    ])
}

#[tokio::test]
async fn each_kind_of_query_finds_its_place() {
    let project = shop();
    for (query, first) in [
        ("total_price", "src/shop/cart.py:9 Cart.total_price"),
        ("Order.add", "src/shop/order.py:2 Order.add"),
        ("Cart::add", "src/shop/cart.py:6 Cart.add"),
        ("MAX_ITEMS", "src/shop/cart.py:3 MAX_ITEMS"),
        ("where are requests retried with a backoff?", "web/src/retry.ts:1 retryWithBackoff"),
        ("ValueError: this basket cannot hold any more of these things", "src/shop/cart.py:6 Cart.add"),
        ("税率是怎么计算的", "src/shop/tax.py:2 rate"),
        ("如何退款", "README.md:7 退款流程"),
        ("how do I install it", "README.md:3 Installing"),
        ("the tests of the total price", "tests/test_cart.py:1 test_total_price"),
    ] {
        let hits = project.search(query).await;
        assert_eq!(hits[0], first, "{query}: {hits:?}");
    }
    for nothing in ["", "  ", "?!", "xyzzy"] {
        assert_eq!(project.search(nothing).await, [""; 0]);
    }
}

#[tokio::test]
async fn a_trace_in_any_style_leads_to_its_innermost_line() {
    let project = shop();
    let view = project.view().await;
    for trace in [
        "Traceback:\n  File \"/opt/env/shop/order.py\", line 3, in x\n  File \"/opt/env/shop/tax.py\", line 6, in y\n  \
         File \"/usr/lib/other/cart.py\", line 1, in z",
        "Boom\n    at y (C:\\Work\\App\\src\\Shop\\tax.py:6:3)\n    at x (C:\\Work\\App\\src\\Shop\\order.py:3:1)",
        "Boom\n\tat a.b.C.y(tax.py:6)\n\tat a.b.C.x(order.py:3)",
        "panic: boom\n\t/go/src/shop/tax.py:6 +0x1d\n\t/go/src/shop/order.py:3 +0x2",
        "thread 'main' panicked at src/shop/tax.py:6:5:",
        "src\\shop\\tax.py(6,1): warning C4996",
        "请看tax.py第6行",
    ] {
        let hit = &view.search(Query { text: trace, limit: 1, focus: &[] })[0];
        assert_eq!((hit.name.as_str(), hit.named_line, hit.is_strong), ("refund", Some(6), true), "{trace}");
    }
}

#[tokio::test]
async fn only_what_is_named_or_rare_is_strong() {
    let view = shop().view().await;
    let is_strong = |text| view.search(Query { text, limit: 9, focus: &[] }).iter().any(|hit| hit.is_strong);
    assert!(
        is_strong("why is total_price wrong?") && is_strong("看一下 retry.ts") && is_strong("restart the installer")
    );
    assert!(!is_strong("hi") && !is_strong("go on and add that") && !is_strong("你好"));
}

#[tokio::test]
async fn of_two_alike_the_one_that_is_open_or_imported_comes_first() {
    let code = "def parse_date(text):\n    return text\n";
    let project = Project::new(&[("a/dates.py", code), ("b/dates.py", code), ("c/dates.py", code)]);
    let focus = [project.root.join("b").join("dates.py")];
    let hits = project.view().await.search(Query { text: "parse_date", limit: 1, focus: &focus });
    assert_eq!(hits[0].path, focus[0]);
    project.write("report.py", "from c.dates import parse_date\ndef monthly_report():\n    parse_date('')\n");
    let hits = project.search("monthly_report cannot parse a date").await;
    assert_eq!(hits.iter().find(|hit| hit.contains("dates.py")).unwrap(), "c/dates.py:1 parse_date");
}

#[tokio::test]
async fn an_excerpt_has_the_name_and_the_best_line_however_long() {
    let text = format!("def run():\n    a = 1\n    b = '{}quince'\n    c = 3\n", "好 ".repeat(200));
    let view = Project::new(&[("a.py", &text)]).view().await;
    let hit = &view.search(Query { text: "quinces", limit: 1, focus: &[] })[0];
    let lines = excerpt(&text, hit, "quinces", 2);
    assert_eq!((lines[0].0, &*lines[0].1, lines[1].0), (1, "def run():", 3));
    assert!(lines[1].1.ends_with("quince'") && lines[1].1.len() < 200);
}

#[tokio::test]
async fn no_query_panics() {
    let (view, mut random) = (shop().view().await, fastrand::Rng::with_seed(7));
    let bits = [
        "cart",
        ".py",
        "/",
        "\\",
        ":",
        "99999999999",
        "6",
        "税",
        "İ",
        "\n",
        " ",
        "::",
        ".",
        "(",
        "@",
        "_",
        "😀",
        "Cart",
    ];
    for length in (0..400).map(|round| round % 20).chain([20_000]) {
        let text: String = (0..length).map(|_| random.choice(bits).unwrap()).collect();
        let hits = view.search(Query { text: &text, limit: 5, focus: &[] });
        assert!(hits.len() <= 5 && hits.is_sorted_by(|a, b| a.score >= b.score), "{text}");
        hits.iter().for_each(|hit| _ = excerpt(CART, hit, &text, 3));
    }
}
