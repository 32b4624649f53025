//! Laying rows out under a heading, and drawing them. Each cell and each line of text is drawn by
//! itself and pasted in, so a sheet can be larger than any framebuffer.

use std::path::Path;

use egui::{Align2, Color32, FontId, Painter, Rect, Stroke, pos2, vec2};
use glam::UVec2;
use image::{ImageEncoder, Rgba, RgbaImage, buffer::ConvertBuffer, codecs::png::PngEncoder};

use super::Options;
use crate::check::{Report, Verdict};
use crate::render::findings::{paint_legend, paint_strain_legend};
use crate::render::{Canvas, Scene, Viewer, colours};
use crate::warning::{self, Warning};
use crate::{Error, Progress, Result, formats};

/// The pixels between two cells.
pub(super) const GAP: u32 = 6;

/// Text is this share of the player's screen high.
const TEXT_SHARE: f32 = 0.021;
/// The smallest text that can be read, in pixels.
const MIN_TEXT_SIZE: f32 = 12.0;

/// A longer caption would cover its picture.
const MAX_CAPTION_LINES: usize = 9;

/// The heading needs this many text heights of width.
const MIN_PAGE_WIDTH: f32 = 56.0;

/// The most pixels in a sheet: a gigabyte of memory, and more than image viewers open.
const MAX_PIXELS: u64 = 1 << 28;

/// Text is drawn in strips no wider than every driver takes.
const STRIP_WIDTH: u32 = 4096;

/// A sheet that is laid out and not yet drawn.
pub struct Sheet {
    title: String,
    /// The lines of the heading under the title.
    pub(super) notes: Vec<String>,
    pub(super) verdict: Option<VerdictBadge>,
    pub(super) rows: Vec<SheetRow>,
    /// The limit that the legend shows, if there are marks.
    limit_mm: Option<f32>,
    /// Whether the legend has the key to a heat map of strain.
    shows_strain: bool,
    /// The height of ordinary text in pixels, which is the unit of the whole layout.
    text_size: f32,
}

/// A verdict in words, drawn on a plate of its colour.
#[derive(Clone)]
pub(crate) struct VerdictBadge {
    pub verdict: Verdict,
    pub text: String,
}

/// A line of pictures of one height, in pixels, under a label.
pub(super) struct SheetRow {
    label: String,
    pub verdict: Option<VerdictBadge>,
    height: u32,
    cells: Vec<SheetCell>,
}

/// One picture on a sheet.
#[derive(Clone)]
pub(super) struct SheetCell {
    pub scene: Scene,
    /// In pixels. The height is the row's.
    pub width: u32,
    pub caption: String,
    /// Whether the middle of the picture is circled.
    pub is_ringed: bool,
    /// The verdict that is shown in the picture's corner, if any.
    pub verdict: Option<VerdictBadge>,
}

/// One of a sheet's rows, drawn for a page that writes the words itself.
pub(crate) struct PictureRow {
    pub label: String,
    /// Each picture with its caption.
    pub pictures: Vec<(RgbaImage, String)>,
}

impl SheetRow {
    pub fn new(label: String, height: u32, cells: impl IntoIterator<Item = SheetCell>) -> Self {
        Self { label, verdict: None, height, cells: cells.into_iter().collect() }
    }

    pub fn width(&self) -> u32 {
        self.cells.iter().map(|cell| cell.width + GAP).sum::<u32>().saturating_sub(GAP)
    }
}

impl SheetCell {
    pub fn new(scene: Scene, width: u32, caption: &str) -> Self {
        Self { scene, width, caption: caption.to_owned(), is_ringed: false, verdict: None }
    }

    /// `height` and `text_size` are in pixels.
    pub fn draw(&self, canvas: &mut Canvas, height: u32, text_size: f32) -> Result<RgbaImage> {
        canvas.paint(UVec2::new(self.width, height), |painter, viewer| {
            self.paint(painter, viewer, text_size)
        })
    }

    /// Draws the scene over the whole of the painter, then the ring, the verdict and the caption.
    fn paint(&self, painter: &Painter, viewer: &Viewer, text_size: f32) {
        let rect = painter.clip_rect();
        viewer.paint(painter, rect, self.scene.clone());
        if self.is_ringed {
            let radius = 0.07 * rect.height();
            painter.circle_stroke(
                rect.center(),
                radius,
                Stroke::new(4.0, Color32::from_black_alpha(110)),
            );
            painter.circle_stroke(rect.center(), radius, Stroke::new(2.0, Color32::WHITE));
        }
        if let Some(verdict) = &self.verdict {
            verdict.paint(
                painter,
                rect.right_top() + vec2(-0.4, 0.95) * text_size,
                0.7 * text_size,
            );
        }
        if self.caption.is_empty() {
            return;
        }
        let font = FontId::proportional(0.8 * text_size);
        let pad = 0.4 * text_size;
        let mut caption = egui::text::LayoutJob::simple(
            self.caption.clone(),
            font,
            colours::TEXT,
            rect.width() - 4.0 * pad,
        );
        caption.wrap.max_rows = MAX_CAPTION_LINES;
        let caption = painter.layout_job(caption);
        let corner = pos2(2.0 * pad, rect.bottom() - 1.5 * pad - caption.size().y);
        let plate = Rect::from_min_size(corner, caption.size()).expand2(vec2(pad, 0.5 * pad));
        painter.rect_filled(plate, pad, Color32::from_black_alpha(130));
        painter.galley(corner, caption, colours::TEXT);
    }
}

impl VerdictBadge {
    /// Draws the badge with the middle of its right edge at `right`. Returns the x of its left
    /// edge.
    fn paint(&self, painter: &Painter, right: egui::Pos2, size: f32) -> f32 {
        let colour = colours::of_verdict(self.verdict);
        let text = painter.layout_no_wrap(self.text.clone(), FontId::proportional(size), colour);
        let pad = vec2(0.7, 0.25) * size;
        let plate = Align2::RIGHT_CENTER.anchor_size(right, text.size() + 2.0 * pad);
        painter.rect_filled(plate, size, colours::PAGE.lerp_to_gamma(colour, 0.16));
        painter.galley(plate.min + pad, text, colour);
        plate.left()
    }
}

/// The height of ordinary text, in pixels.
pub(super) fn text_size_for(options: &Options) -> f32 {
    (TEXT_SHARE * options.screen_height as f32).max(MIN_TEXT_SIZE).round()
}

impl Sheet {
    /// A sheet with no rows yet. `report` gives the limit that its legend shows.
    pub(super) fn titled(title: &str, options: &Options, report: Option<&Report>) -> Self {
        let limit_mm = report.map(|report| report.limit_mm);
        Self {
            title: title.to_owned(),
            notes: Vec::new(),
            verdict: None,
            rows: Vec::new(),
            limit_mm: limit_mm.filter(|_| options.marks),
            shows_strain: options.strain && report.is_some(),
            text_size: text_size_for(options),
        }
    }

    /// Every text on the sheet: the heading, each row's label and verdict, and each caption.
    pub fn labels(&self) -> Vec<&str> {
        let mut labels = vec![self.title.as_str()];
        labels.extend(
            self.notes
                .iter()
                .chain(self.verdict.iter().map(|verdict| &verdict.text))
                .map(String::as_str),
        );
        for row in &self.rows {
            labels.push(&row.label);
            labels.extend(row.verdict.iter().map(|verdict| verdict.text.as_str()));
            labels.extend(row.cells.iter().map(|cell| cell.caption.as_str()));
        }
        labels
    }

    /// Draws the sheet and writes it as a PNG. Returns a warning for each texture that was left
    /// out.
    pub fn save(
        &self,
        canvas: &mut Canvas,
        path: &Path,
        progress: &Progress,
    ) -> Result<Vec<String>> {
        Ok(warning::as_lines(&self.save_with_warnings(canvas, path, progress)?))
    }

    /// Does the work of [`save`](Self::save), and returns its warnings typed.
    pub(crate) fn save_with_warnings(
        &self,
        canvas: &mut Canvas,
        path: &Path,
        progress: &Progress,
    ) -> Result<Vec<Warning>> {
        if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")) {
            return Err(Error::file(path, "a sheet is a PNG, so its name must end in .png"));
        }
        let mut warnings = Vec::new();
        for cell in self.rows.iter().filter_map(|row| row.cells.first()) {
            warnings.extend(canvas.viewer().prepare(&cell.scene.outfit));
        }
        warnings.sort();
        warnings.dedup();
        let picture: image::RgbImage = self.draw(canvas, progress)?.convert();
        let mut png = Vec::new();
        PngEncoder::new(&mut png)
            .write_image(
                &picture,
                picture.width(),
                picture.height(),
                image::ExtendedColorType::Rgb8,
            )
            .map_err(|error| Error::file(path, error))?;
        formats::write_atomic(path, &png).map(|()| warnings)
    }

    /// Draws each cell by itself, with no words on it.
    pub(crate) fn pictures(
        &self,
        canvas: &mut Canvas,
        progress: &Progress,
    ) -> Result<Vec<PictureRow>> {
        progress.begin("Drawing", self.rows.iter().map(|row| row.cells.len()).sum());
        let mut rows = Vec::new();
        for row in &self.rows {
            let mut pictures = Vec::new();
            for cell in &row.cells {
                let bare = SheetCell { caption: String::new(), verdict: None, ..cell.clone() };
                pictures
                    .push((bare.draw(canvas, row.height, self.text_size)?, cell.caption.clone()));
                progress.advance(1)?;
            }
            rows.push(PictureRow { label: row.label.clone(), pictures });
        }
        Ok(rows)
    }

    /// Draws the sheet. Fails if it would be too large to hold in memory.
    pub fn draw(&self, canvas: &mut Canvas, progress: &Progress) -> Result<RgbaImage> {
        // Measure the page, in multiples of the text's height.
        let size = self.text_size;
        let lines = |count: f32| (count * size) as u32;
        let margin = lines(1.0);
        let label_height = lines(2.2);
        let heading_height = lines(2.2 + 1.4 * self.notes.len() as f32);
        let has_legend = self.limit_mm.is_some() || self.shows_strain;
        let legend_height = if has_legend { label_height } else { 0 };
        let width = self.rows.iter().map(SheetRow::width).fold(lines(MIN_PAGE_WIDTH), u32::max);
        let above = |row: &SheetRow| if row.label.is_empty() { GAP } else { label_height };
        let rows_height: u32 = self.rows.iter().map(|row| above(row) + row.height).sum();
        let page = UVec2::new(width, heading_height + rows_height + legend_height) + 2 * margin;
        if u64::from(page.x) * u64::from(page.y) > MAX_PIXELS {
            return Err(Error::input(format!(
                "a sheet of {} by {} pixels is too large; ask for a smaller size or fewer rows",
                page.x, page.y
            )));
        }

        // Fill it from the top: the heading, each row under its label, and the legend.
        progress.begin("Drawing the sheet", self.rows.iter().map(|row| row.cells.len()).sum());
        let picture = RgbaImage::from_pixel(page.x, page.y, Rgba(colours::PAGE.to_array()));
        let mut page = Page { canvas, picture, at: UVec2::splat(margin), width };
        page.write(heading_height, |painter, rect| self.paint_heading(painter, rect))?;
        for row in &self.rows {
            page.write(above(row), |painter, rect| {
                let middle = rect.bottom() - 0.9 * size;
                let font = FontId::proportional(size);
                painter.text(
                    pos2(rect.left(), middle),
                    Align2::LEFT_CENTER,
                    &row.label,
                    font,
                    colours::TEXT,
                );
                if let Some(verdict) = &row.verdict {
                    verdict.paint(painter, pos2(rect.right(), middle), 0.8 * size);
                }
            })?;
            let mut x = page.at.x;
            for cell in &row.cells {
                let drawn = cell.draw(page.canvas, row.height, size)?;
                image::imageops::replace(&mut page.picture, &drawn, x.into(), page.at.y.into());
                x += cell.width + GAP;
                progress.advance(1)?;
            }
            page.at.y += row.height;
        }
        if has_legend {
            page.write(legend_height, |painter, rect| {
                let mut left = rect.left_bottom() - vec2(0.0, 0.7 * size);
                if let Some(limit_mm) = self.limit_mm {
                    left.x = paint_legend(painter, left, limit_mm, 0.85 * size);
                }
                if self.shows_strain {
                    paint_strain_legend(painter, left, 0.85 * size);
                }
            })?;
        }
        Ok(page.picture)
    }

    fn paint_heading(&self, painter: &Painter, rect: Rect) {
        let size = self.text_size;
        let line = |text: &str, y: f32, size: f32, colour, right: f32| {
            let mut job = egui::text::LayoutJob::simple_singleline(
                text.to_owned(),
                FontId::proportional(size),
                colour,
            );
            job.wrap = egui::text::TextWrapping::truncate_at_width(right - rect.left());
            painter.galley(pos2(rect.left(), y), painter.layout_job(job), colour);
        };
        let right = (self.verdict.as_ref()).map_or(rect.right(), |verdict| {
            verdict.paint(painter, pos2(rect.right(), 1.05 * size), 1.15 * size) - size
        });
        line(&self.title, 0.0, 1.6 * size, colours::TEXT, right);
        for (index, note) in self.notes.iter().enumerate() {
            line(note, (2.2 + 1.4 * index as f32) * size, size, colours::FAINT_TEXT, rect.right());
        }
    }
}

/// A picture being filled from the top down.
struct Page<'a> {
    canvas: &'a mut Canvas,
    picture: RgbaImage,
    /// The top left corner of the next band.
    at: UVec2,
    /// The width between the margins.
    width: u32,
}

impl Page<'_> {
    /// Adds a band of text across the page.
    fn write(&mut self, height: u32, paint: impl Fn(&Painter, Rect)) -> Result<()> {
        for left in (0..self.width).step_by(STRIP_WIDTH as usize) {
            let band = Rect::from_min_size(
                pos2(-(left as f32), 0.0),
                vec2(self.width as f32, height as f32),
            );
            let size = UVec2::new(STRIP_WIDTH.min(self.width - left), height);
            let strip = self.canvas.paint(size, |painter, _| paint(painter, band))?;
            image::imageops::replace(
                &mut self.picture,
                &strip,
                (self.at.x + left).into(),
                self.at.y.into(),
            );
        }
        self.at.y += height;
        Ok(())
    }
}
