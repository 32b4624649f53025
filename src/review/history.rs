//! The document that is being edited, with those before it and those that were undone.

use super::document::Document;

/// Steps further back than this are forgotten. A step holds no meshes, so it costs little.
const MAX_UNDOS: usize = 500;

/// The only thing that changes the window's document.
#[derive(Default)]
pub(crate) struct History {
    document: Document,
    undo: Vec<Step>,
    redo: Vec<Step>,
    /// Whether the last step is still being made, as by a slider that is held.
    is_in_gesture: bool,
}

/// One change, by the document on its far side.
struct Step {
    /// What the Edit menu calls the change, such as "fit vest".
    label: String,
    document: Document,
}

impl History {
    pub fn new(document: Document) -> Self {
        Self { document, ..Self::default() }
    }

    pub fn document(&self) -> &Document {
        &self.document
    }

    /// Changes the document as one step to undo. A change that changes nothing makes no step.
    pub fn edit(&mut self, label: impl Into<String>, change: impl FnOnce(&mut Document)) {
        self.end_gesture();
        let before = self.document.clone();
        change(&mut self.document);
        self.document.tidy();
        if self.document != before {
            self.redo.clear();
            self.undo.push(Step { label: label.into(), document: before });
            self.undo.drain(..self.undo.len().saturating_sub(MAX_UNDOS));
        }
    }

    /// As [`edit`](Self::edit), but changes with one label join into one step until
    /// [`end_gesture`](Self::end_gesture). A drag sends a change in every frame, and the reviewer
    /// thinks of them all as one.
    pub fn edit_in_gesture(&mut self, label: String, change: impl FnOnce(&mut Document)) {
        if self.is_in_gesture && self.undo_label() == Some(&label) {
            change(&mut self.document);
            self.document.tidy();
        } else {
            let before = self.document.clone();
            self.edit(label, change);
            self.is_in_gesture = self.document != before;
        }
    }

    pub fn is_in_gesture(&self) -> bool {
        self.is_in_gesture
    }

    /// A gesture that ends where it began leaves no step.
    pub fn end_gesture(&mut self) {
        if std::mem::take(&mut self.is_in_gesture) {
            self.undo.pop_if(|step| step.document == self.document);
        }
    }

    pub fn undo(&mut self) {
        self.end_gesture();
        if let Some(step) = self.undo.pop() {
            let document = std::mem::replace(&mut self.document, step.document);
            self.redo.push(Step { document, ..step });
        }
    }

    pub fn redo(&mut self) {
        self.end_gesture();
        if let Some(step) = self.redo.pop() {
            let document = std::mem::replace(&mut self.document, step.document);
            self.undo.push(Step { document, ..step });
        }
    }

    pub fn undo_label(&self) -> Option<&str> {
        self.undo.last().map(|step| step.label.as_str())
    }

    pub fn redo_label(&self) -> Option<&str> {
        self.redo.last().map(|step| step.label.as_str())
    }

    /// Respells every document, past, present and undone, and makes no step. This is for when a
    /// file that they name was rewritten, and they should go on meaning what they did.
    pub fn respell(&mut self, change: impl Fn(&mut Document)) {
        let steps = self.undo.iter_mut().chain(&mut self.redo).map(|step| &mut step.document);
        for document in steps.chain([&mut self.document]) {
            change(document);
            document.tidy();
        }
    }

    /// Every document that undo or redo can reach, and the present one.
    pub fn documents(&self) -> impl Iterator<Item = &Document> {
        self.undo.iter().chain(&self.redo).map(|step| &step.document).chain([&self.document])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drag_limit(history: &mut History, values: &[f32]) {
        for &value in values {
            history
                .edit_in_gesture("limit".into(), |document| document.rule.limit_mm = Some(value));
        }
        history.end_gesture();
    }

    #[test]
    fn each_drag_is_one_step() {
        let mut history = History::default();
        drag_limit(&mut history, &[1.0, 2.0, 3.0]);
        drag_limit(&mut history, &[5.0, 6.0]);
        history.undo();
        assert_eq!(history.document().rule.limit_mm, Some(3.0));
        history.undo();
        assert_eq!((history.document(), history.undo_label()), (&Document::default(), None));
        history.redo();
        history.redo();
        assert_eq!(history.document().rule.limit_mm, Some(6.0));
    }

    #[test]
    fn what_changes_nothing_makes_no_step_and_keeps_redo() {
        let mut history = History::default();
        drag_limit(&mut history, &[3.0]);
        drag_limit(&mut history, &[5.0, 3.0]);
        history.undo();
        assert_eq!(history.undo_label(), None);
        history.edit("nothing", |_| {});
        assert_eq!((history.undo_label(), history.redo_label()), (None, Some("limit")));
    }
}
