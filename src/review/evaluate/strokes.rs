//! Laying a piece's strokes over its fit, so that a new dab repeats only its own stroke.

use std::sync::Arc;

use super::body::{Keyed, MadeBody};
use super::worn::{WornKind, WornPiece};
use crate::Result;
use crate::fingerprint::{ContentHash, Fingerprint};
use crate::fit::{Brushwork, Stroke};
use crate::review::{Cache, Document, PieceId};

/// Gives a piece, which has whatever fit it is to have, its strokes.
pub(super) fn brush(
    piece: &mut WornPiece,
    document: &Document,
    body: &MadeBody,
    cache: &Cache,
) -> Result<()> {
    let strokes = strokes_over(piece, document);
    if strokes.is_empty() {
        return Ok(());
    }

    // There is a key for the bare fit, and then for it with each further stroke.
    let start = Fingerprint::new("brushwork")
        .field("body", body.key)
        .field("fit", piece.unbrushed().key)
        .field("unfitted", piece.unfitted_key);
    let mut keys: Vec<ContentHash> = vec![start.finish()];
    for stroke in &strokes {
        keys.push(
            Fingerprint::new("stroke").field("after", keys.last()).field("stroke", stroke).finish(),
        );
    }
    let skin = body.loaded().body();
    let known = keys
        .iter()
        .enumerate()
        .rev()
        .find_map(|(done, &key)| Some((done, cache.brushwork.get(key)?)));
    let (done, mut brushwork) = match known {
        Some(known) => known,
        None => (
            0,
            Arc::new(Brushwork::new(
                skin,
                piece.unbrushed().value,
                &piece.unfitted,
                &piece.source_map,
            )?),
        ),
    };
    for (index, stroke) in strokes.iter().enumerate().skip(done) {
        // The last stroke may be one that is still being drawn, and each dab starts again from here.
        if index + 1 == strokes.len() {
            cache.brushwork.insert(keys[index], brushwork.clone());
        }
        Arc::make_mut(&mut brushwork).add(skin, stroke)?;
    }
    let key = keys[strokes.len()];
    cache.brushwork.insert(key, brushwork.clone());

    let value = cache.brushed.get_or_make(key, || brushwork.piece(&body.loaded().bare))?;
    piece.brushed = Some(Keyed { key, value });
    piece.is_built = false;
    piece.warnings.extend(brushwork.warning());
    Ok(())
}

/// The strokes that a piece's fit does not hold already. A wardrobe's built file holds those that are saved there.
fn strokes_over(piece: &WornPiece, document: &Document) -> Vec<Stroke> {
    let is_stored_mesh = matches!(piece.id, PieceId::Stored(_)) && piece.kind == WornKind::Brought;
    let has_built_file = piece.follows_build && piece.fitted.is_some();
    let saved = piece.settings.strokes.iter().filter(|_| is_stored_mesh && !has_built_file);
    let own = document.settings.get(&piece.id).into_iter().flat_map(|settings| &settings.strokes);
    saved.chain(own).filter(|stroke| !stroke.brush.is_for_the_fit()).cloned().collect()
}
