use emendo_edit::Splice;
use emendo_protocol::HunkState::{self, *};

use crate::*;

fn origin() -> Origin {
    Origin { session: "s".into(), turn: "t".into(), step: None, time: 0 }
}

fn weave(text: &str) -> Weave {
    let mut weave = Weave::default();
    weave.follow(Some(text));
    weave
}

fn splice(text: &str, old: &str, new: &str) -> Splice {
    let start = text.find(old).unwrap_or_else(|| panic!("{old:?} is not in {text:?}"));
    Splice { range: start..start + old.len(), text: new.into() }
}

fn propose(weave: &mut Weave, old: &str, new: &str) -> Vec<HunkId> {
    weave.propose(&[splice(&weave.content_for("s").unwrap(), old, new)], &origin(), true)
}

fn edit(weave: &mut Weave, old: &str, new: &str) -> Vec<HunkId> {
    let ids = propose(weave, old, new);
    assert_eq!(weave.set(&ids, Applied), [] as [HunkId; 0]);
    ids
}

fn user(weave: &mut Weave, old: &str, new: &str) {
    weave.follow_splice(splice(&weave.text(), old, new));
}

fn states(weave: &Weave) -> Vec<(HunkState, bool)> {
    weave.views(|_, _, _| true).iter().map(|view| (view.state, view.conflict)).collect()
}

#[test]
fn hunks_are_trimmed_to_the_lines_that_differ() {
    let mut w = weave("a\nb\nc\nd\n");
    edit(&mut w, "a\nb\nc\nd\n", "a\nB\nc\nd\ne\n");
    let views = w.views(|_, _, _| true);
    let found: Vec<_> = views.iter().map(|view| (view.range.clone(), &view.old[..], &view.new[..])).collect();
    assert_eq!(found, [(2..4, "b\n", "B\n"), (8..10, "", "e\n")]);
}

#[test]
fn neighbouring_deletions_come_back_in_order_whichever_is_undone_first() {
    for order in [[0, 1], [1, 0]] {
        let mut w = weave("a\nb\nc\nd\n");
        edit(&mut w, "b\n", "");
        edit(&mut w, "c\n", "");
        for id in order {
            assert!(w.set(&[id], Undone).is_empty());
        }
        assert_eq!(w.text(), "a\nb\nc\nd\n");
    }
}

#[test]
fn a_deletion_that_never_reached_the_file_is_undone_even_among_hidden_lines_and_after_typing() {
    for typed in ["a!\nb\nd\n", "a\nb\nmine\nd\n", "a\nmine\nb\nd\n"] {
        let mut w = weave("a\nb\nc\nd\n");
        let earlier = edit(&mut w, "c\n", "");
        edit(&mut w, "b\n", "");
        w.follow(Some(typed));
        assert_eq!(states(&w), [(Undone, false), (Applied, false)], "{typed:?}");
        assert!(w.set(&earlier, Undone).is_empty());
        assert_eq!(w.text().replace("c\n", ""), typed);
    }
}

#[test]
fn typing_beside_a_hunk_is_spared_and_typing_in_it_is_a_conflict() {
    let mut w = weave("a\nb\nc\n");
    let ids = edit(&mut w, "b", "one\ntwo");
    user(&mut w, "two", "two\nafter");
    user(&mut w, "a\n", "a\nbefore\n");
    user(&mut w, "one", "one!");
    assert_eq!(w.set(&ids, Undone), ids);
    user(&mut w, "!", "");
    user(&mut w, "one\n", "one\nbetween\n");
    assert_eq!(w.set(&ids, Undone), ids);
    user(&mut w, "between\n", "");
    assert!(w.set(&ids, Undone).is_empty());
    assert_eq!(w.text(), "a\nbefore\nb\nafter\nc\n");
}

#[test]
fn rewriting_an_added_line_is_a_conflict_and_not_an_undo() {
    let mut w = weave("a\n");
    edit(&mut w, "a\n", "a\nadded\n");
    user(&mut w, "added", "added!");
    assert_eq!(states(&w), [(Applied, true)]);
}

#[test]
fn a_hunk_under_a_later_one_is_undone_only_with_it() {
    let mut w = weave("x = 1\n");
    edit(&mut w, "1", "2");
    edit(&mut w, "2", "3");
    assert_eq!(w.set(&[0], Undone), [0]);
    assert!(w.set(&[0, 1], Undone).is_empty());
    assert_eq!(w.text(), "x = 1\n");
    assert_eq!(w.set(&[1], Applied), [1]);
    assert!(w.set(&[1, 0], Applied).is_empty());
    assert_eq!(w.text(), "x = 3\n");
}

#[test]
fn the_editors_undo_and_redo_flip_hunks_even_when_lines_repeat() {
    let (before, after) = ("f {\n}\n", "f {\n}\n\ng {\n}\n");
    let mut w = weave(before);
    w.propose(&[Splice { range: 6..6, text: "\ng {\n}\n".into() }], &origin(), true);
    w.set(&[0], Applied);
    w.follow_splice(Splice { range: 4..11, text: String::new() });
    assert_eq!((w.text(), states(&w)), (before.into(), vec![(Undone, false)]));
    w.follow(Some(after));
    assert_eq!(states(&w), [(Applied, false)]);
}

#[test]
fn a_branch_switch_undoes_stacked_hunks_and_switching_back_restores_them() {
    let mut w = weave("top\nkeep\nold\nstay\nend\n");
    edit(&mut w, "old\n", "one\ntwo\nthree\n");
    edit(&mut w, "two", "2");
    let edited = w.text();
    w.follow(Some("other top\nkeep\nold\nstay\nend\n"));
    assert!(w.states().all(|(_, state, _)| state == Undone));
    w.follow(Some(&edited));
    assert!(w.set(&[0, 1], Undone).is_empty());
    assert_eq!(w.text(), "top\nkeep\nold\nstay\nend\n");
}

#[test]
fn a_hunk_whose_surroundings_are_gone_is_not_put_back_among_strangers() {
    let mut w = weave("fn a() {\n    gone();\n    more();\n}\n");
    let ids = edit(&mut w, "    gone();\n", "");
    w.follow(Some("struct Other;\nimpl Other {}\n"));
    assert_eq!(w.set(&ids, Undone), ids);
}

#[test]
fn a_hunk_keeps_its_place_when_both_neighbours_are_only_touched_up() {
    let mut w = weave("first(a);\ngone();\nlast(a);\n");
    let ids = edit(&mut w, "gone();\n", "");
    w.follow(Some("first(b);\nlast(b);\n"));
    assert!(w.set(&ids, Undone).is_empty());
    assert_eq!(w.text(), "first(b);\ngone();\nlast(b);\n");
}

#[test]
fn a_last_line_without_an_ending_never_runs_into_the_next() {
    let mut w = weave("a\nb");
    let ids = edit(&mut w, "b", "c\n");
    user(&mut w, "c\n", "c\nmine\n");
    assert_eq!(w.set(&ids, Undone), ids);
}

#[test]
fn proposals_are_seen_by_their_session_alone_and_apply_together() {
    let mut w = weave("x = 1\n");
    propose(&mut w, "1", "2");
    let second = propose(&mut w, "2", "3");
    assert_eq!([w.content_for("s"), w.content_for("other")], [Some("x = 3\n".into()), Some("x = 1\n".into())]);
    let mut folded = w.clone();
    assert_eq!(folded.fold(&second, |_, _, _| true), [0]);
    assert_eq!(folded.diff(&[0]), "@@ -1,1 +1,1 @@\n-x = 1\n+x = 3\n");
    assert!(w.set(&second, Applied).is_empty());
    assert_eq!(w.text(), "x = 3\n");
}

#[test]
fn undoing_a_creation_removes_the_file_unless_the_user_added_to_it() {
    let mut w = Weave::default();
    let ids = w.propose_create("made\n".into(), &origin());
    w.set(&ids, Applied);
    let mut untouched = w.clone();
    untouched.set(&ids, Undone);
    assert_eq!(untouched.content(), None);
    user(&mut w, "made\n", "made\nmine\n");
    w.set(&ids, Undone);
    assert_eq!(w.content().as_deref(), Some("mine\n"));
}

#[test]
fn a_deleted_file_does_not_come_back_over_a_new_one() {
    let mut w = weave("old\n");
    let ids = w.propose_delete(&origin());
    w.set(&ids, Applied);
    assert_eq!(w.content(), None);
    w.follow(Some("the user's new file\n"));
    assert_eq!(w.set(&ids, Undone), ids);
}

#[test]
fn formatting_joins_the_edit_and_typing_during_the_save_does_not() {
    let mut w = weave("a = 1\nb = 2\nc = 3\nd  =  4\ne = 5\nf(\n");
    let ids = edit(&mut w, "b = 2", "b=[1,2]");
    let all = w.follow_formatting(&ids, "a = 1\nb = [1, 2]\nc = 3\nd = 4\ne = 5\nf()\n");
    assert_eq!(w.views(|id, _, _| id == ids[0])[0].new, "b = [1, 2]\n");
    assert!(w.set(&all, Undone).is_empty());
    assert_eq!(w.text(), "a = 1\nb = 2\nc = 3\nd  =  4\ne = 5\nf()\n");
}

#[test]
fn rebase_keeps_what_fits_and_reports_the_rest() {
    let base = "a\nb\nc\nd\n";
    let rebased = rebase(base, &[splice(base, "a", "A"), splice(base, "c", "C")], "new\na\nb\nc!\nd\n");
    assert_eq!(rebased.splices, [Splice { range: 4..6, text: "A\n".into() }]);
    assert_eq!(rebased.clashes, [Clash { at: 8, old: "c\n".into(), new: "C\n".into() }]);
}

#[test]
fn a_turns_hunks_share_one_origin_when_made_and_when_read_back() {
    let mut w = weave("a\nb\nc\n");
    assert_eq!(serde_json::to_value(&w).unwrap()["hunks"], serde_json::json!({}));
    edit(&mut w, "a", "A");
    edit(&mut w, "b", "B");
    w.propose(&[splice(&w.text(), "c", "C")], &Origin { turn: "next".into(), ..origin() }, false);
    let read: Weave = serde_json::from_str(&serde_json::to_string(&w).unwrap()).unwrap();
    assert_eq!(read, w);
    for weave in [w, read] {
        let origins = Vec::from_iter(weave.states().map(|(.., origin)| origin));
        assert!(std::ptr::eq(origins[0], origins[1]) && origins[2].turn == "next");
    }
}

#[test]
fn a_unified_diff_numbers_its_groups() {
    let old: String = (1..=20).map(|n| format!("{n}\n")).collect();
    let new = old.replacen("2\n", "two\nmore\n", 1).replace("19\n", "");
    let wanted = "@@ -1,5 +1,6 @@\n 1\n-2\n+two\n+more\n 3\n 4\n 5\n@@ -16,5 +17,4 @@\n 16\n 17\n 18\n-19\n 20\n";
    assert_eq!(unified_diff(&old, &new), wanted);
}

fn random_splice(rng: &mut fastrand::Rng, text: &str) -> Splice {
    let start = rng.usize(..=text.len());
    let end = (start + rng.usize(..6)).min(text.len());
    Splice {
        range: start..end,
        text: (0..rng.usize(..6)).map(|_| rng.choice(['a', 'b', '\n', '\n']).unwrap()).collect(),
    }
}

/// Two letters and many line breaks make every diff ambiguous.
#[test]
fn the_weave_always_holds_the_text_and_undoing_then_redoing_changes_nothing() {
    for seed in 0..1500 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut text = "a\nb\n\nab\na\n".repeat(rng.usize(..3));
        let mut w = weave(&text);
        for _ in 0..30 {
            let change = random_splice(&mut rng, &text);
            let changed = emendo_edit::apply(&text, std::slice::from_ref(&change));
            let some: Vec<HunkId> = w.states().map(|(id, ..)| id).filter(|_| rng.bool()).collect();
            text = match rng.u8(..9) {
                0..3 => {
                    let ids = w.propose(&[change], &origin(), false);
                    assert_eq!(w.text(), text, "seed {seed}");
                    assert!(w.set(&ids, Applied).is_empty(), "seed {seed}");
                    changed
                }
                3 | 4 => {
                    w.follow_splice(change);
                    changed
                }
                5 => {
                    w.follow(Some(&changed));
                    changed
                }
                6 if rng.u8(..4) == 0 => {
                    w.forget(|id, _| id < 3);
                    text
                }
                _ => {
                    let before = w.clone();
                    w.set(&some, if rng.bool() { Applied } else { Undone });
                    emendo_edit::apply(&text, &w.splices_from(&before))
                }
            };
            assert_eq!(w.text(), text, "seed {seed}");
            let mut round_trip = w.clone();
            let on: Vec<HunkId> = w.states().map(|(id, ..)| id).filter(|&id| w.is_on(id)).collect();
            round_trip.set(&on, Undone);
            round_trip.set(&on, Applied);
            assert_eq!(round_trip.text(), text, "seed {seed}");
        }
    }
}
