//! The widgets: a panel beside the picture, and a trace below it.

use std::ops::RangeInclusive;

use egui::{
    Align2, Button, Color32, Context, DragValue, FontId, Frame, Label, Rect, RichText, ScrollArea,
    Sense, SidePanel, Slider, SliderClamping, TextWrapMode, TopBottomPanel, Ui, vec2,
};

use super::action::{Action, Inspect};
use super::inspection::{Inspection, MAX_STOPS, Stage, short};
use super::knobs::{Kind, Knob};
use super::plane::Plane;
use super::scene::Scene;
use super::tracing::{Line, Report};

// Sizes are in logical pixels, and none depends on the font.
const PANEL_WIDTH: f32 = 300.0;
const ROW_HEIGHT: f32 = 20.0;
const LABEL_WIDTH: f32 = 72.0;
const NUMBER_WIDTH: f32 = 64.0;
const GAP: f32 = 4.0;
const FONT_SIZE: f32 = 12.0;
const LETTER_WIDTH: f32 = 7.3;

/// A longer name of a constant has a row to itself.
const NAME_LETTERS: usize = 14;

const VALUES: Color32 = Color32::from_rgb(140, 205, 255);
const ACCENT: Color32 = Color32::from_rgb(255, 196, 96);

/// The widgets show the state of the window. What they cannot change by themselves, they ask for.
pub struct Controls<'a> {
    pub is_open: bool,
    pub is_paused: bool,
    pub scene: Option<(&'a Scene, Plane)>,
    pub stage: Stage,
    pub inspection: &'a mut Inspection,
    pub knobs: &'a mut [Knob],
    pub trace: Option<&'a Report>,
    pub actions: Vec<Action>,
}

/// Where things ended up, in logical pixels.
#[derive(Clone, Copy)]
pub struct Floor {
    /// What is left for the picture.
    pub free: Rect,
    /// The button that opens the panel, which lies over the picture.
    pub button: Rect,
}

pub fn set_style(context: &Context) {
    context.set_theme(egui::Theme::Dark);
    context.style_mut(|style| {
        style.text_styles.values_mut().for_each(|font| *font = FontId::monospace(FONT_SIZE));
        style.wrap_mode = Some(TextWrapMode::Truncate);
        style.interaction.selectable_labels = false;
        // Nothing moves by itself, so a paused window needs no frames.
        style.animation_time = 0.0;
        style.visuals.text_cursor.blink = false;
        style.spacing.item_spacing = vec2(GAP, GAP);
        style.spacing.interact_size = vec2(NUMBER_WIDTH, ROW_HEIGHT);
        style.spacing.scroll = egui::style::ScrollStyle::thin();
        style.visuals.slider_trailing_fill = true;
        style.visuals.handle_shape = egui::style::HandleShape::Rect { aspect_ratio: 0.5 };
        style.visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(175);
        style.visuals.widgets.inactive.fg_stroke.color = Color32::from_gray(215);
    });
}

impl Controls<'_> {
    pub fn show(&mut self, context: &Context) -> Floor {
        let mut button = Rect::NOTHING;
        if self.is_open {
            let frame = Frame::side_top_panel(&context.style()).inner_margin(8);
            let panel = SidePanel::right("controls").frame(frame).resizable(false);
            panel.exact_width(PANEL_WIDTH).show(context, |ui| {
                ScrollArea::vertical().auto_shrink(false).show(ui, |ui| self.panel(ui));
            });
        } else {
            let area = egui::Area::new("opener".into()).anchor(Align2::RIGHT_TOP, [-7.0, 7.0]);
            area.fade_in(false).show(context, |ui| {
                let opener = Button::new("Controls").fill(Color32::from_black_alpha(153));
                let response = ui.add_sized([76.0, 24.0], opener.wrap_mode(TextWrapMode::Extend));
                self.actions.extend(response.clicked().then_some(Action::ToggleControls));
                button = response.rect;
            });
        }
        if let Some(report) = self.trace {
            let height = (context.available_rect().height() * 0.42).round();
            let frame = Frame::side_top_panel(&context.style()).inner_margin(8);
            let panel = TopBottomPanel::bottom("trace").frame(frame).exact_height(height);
            panel.show(context, |ui| self.trace(ui, report));
        }
        Floor { free: context.available_rect(), button }
    }

    fn panel(&mut self, ui: &mut Ui) {
        let pause = if self.is_paused { "Run" } else { "Pause" };
        ui.horizontal(|ui| {
            let buttons = [
                (pause, Action::Pause),
                ("Step", Action::Step),
                ("Restart", Action::Restart),
                ("Close", Action::ToggleControls),
            ];
            self.buttons(ui, &buttons);
        });
        if let Some((scene, plane)) = self.scene.take() {
            self.look(ui, &plane);
            self.textures(ui, scene, &plane);
            self.scene = Some((scene, plane));
        }
        self.constants(ui);
        ui.add_space(2.0 * GAP);
        let hint = "The wheel zooms, a drag pans, and a click traces a texel. With Ctrl, the shader \
                    has the mouse.";
        ui.add(Label::new(RichText::new(hint).weak()).wrap());
    }

    fn look(&mut self, ui: &mut Ui, plane: &Plane) {
        heading(ui, "Look");
        let look = &mut self.inspection.look;
        row(ui, "Channels", &mut |ui| {
            let width = share(ui, 5);
            let channels = [None, Some(0), Some(1), Some(2), Some(3)];
            for (name, channel) in ["RGB", "R", "G", "B", "A"].into_iter().zip(channels) {
                let button = Button::new(name).selected(look.channel == channel);
                if ui.add_sized([width, ROW_HEIGHT], button).clicked() {
                    look.channel = channel;
                }
            }
        });
        row(ui, "Exposure", &mut |ui| _ = slider(ui, &mut look.exposure, -10.0..=10.0, false));
        let finite =
            |value: f64, most: f64| if value.is_nan() { 0.0 } else { value.clamp(-most, most) };
        look.exposure = finite(look.exposure, MAX_STOPS);
        let speed = plane.white() * (-look.exposure).exp2() / 200.0;
        row(ui, "Black", &mut |ui| {
            let black = &mut self.inspection.look.black;
            number(ui, black, speed, false, share(ui, 3));
            *black = finite(*black, f32::MAX.into());
            let width = share(ui, 2);
            if ui.add_sized([width, ROW_HEIGHT], Button::new("Auto")).clicked() {
                self.actions.push(Action::Inspect(Inspect::AutoRange));
            }
            if ui.add_sized([width, ROW_HEIGHT], Button::new("Reset")).clicked() {
                (*black, self.inspection.look.exposure) = (0.0, 0.0);
            }
        });
        let size = self.inspection.lens.texel_size(self.stage.framing(plane));
        let decimals = if size < 9.95 { 1 } else { 0 };
        row(ui, &format!("Zoom {size:.decimals$}"), &mut |ui| {
            let zooms = [
                ("Fit", Inspect::Fit),
                ("1:1", Inspect::ActualSize),
                ("Texels", Inspect::ToggleTexels),
            ];
            self.buttons(ui, &zooms.map(|(name, zoom)| (name, Action::Inspect(zoom))));
        });
        ui.checkbox(&mut self.inspection.look.encodes_srgb, "Values are linear light");
        ui.horizontal(|ui| {
            ui.checkbox(&mut self.inspection.look.marks_non_finite, "Mark");
            for (name, colour) in
                [("NaN", Color32::MAGENTA), ("+inf", Color32::YELLOW), ("-inf", Color32::CYAN)]
            {
                ui.colored_label(colour, name);
            }
            self.last_button(ui, "Find", Action::Inspect(Inspect::FindNonFinite));
        });
    }

    fn textures(&mut self, ui: &mut Ui, scene: &Scene, plane: &Plane) {
        heading(ui, "Textures");
        let choice = &mut self.inspection.choice;
        for (name, extent) in scene.session.textures() {
            let axes: Vec<_> = extent.axes().iter().map(u64::to_string).collect();
            let mips =
                if extent.mips > 1 { format!(", {} mips", extent.mips) } else { String::new() };
            let button = Button::selectable(name.text == plane.name.text, &name.text)
                .right_text(axes.join("x") + &mips)
                .min_size(vec2(ui.available_width(), ROW_HEIGHT));
            if ui.add(button).clicked() {
                (choice.texture, self.inspection.notice) = (Some(name.text.clone()), None);
            }
        }
        // They keep their rows, so that nothing moves from under the pointer.
        for (name, chosen, shown, count) in [
            ("Mip", &mut choice.mip, plane.mip, plane.mips),
            ("Slice", &mut choice.slice, plane.slice, plane.slices),
        ] {
            row(ui, name, &mut |ui| {
                if count == 1 {
                    ui.disable();
                }
                let mut value = f64::from(shown);
                if slider(ui, &mut value, 0.0..=f64::from((count - 1).max(1)), true) {
                    *chosen = (value as u32).min(count - 1);
                }
            });
        }
        let [width, height] = plane.size();
        let format = plane.format().name().to_lowercase();
        ui.horizontal(|ui| ui.label(format!("{width}x{height} {format}")));
    }

    fn constants(&mut self, ui: &mut Ui) {
        if self.knobs.is_empty() {
            return;
        }
        heading(ui, "Constants");
        let lengths = self.knobs.iter().map(|knob| knob.name.chars().count());
        let letters = lengths.filter(|&length| length <= NAME_LETTERS).max().unwrap_or(0);
        let label_width = (letters as f32 * LETTER_WIDTH).ceil().max(LABEL_WIDTH);
        let before: Vec<_> = self.knobs.iter().map(|knob| knob.values.clone()).collect();
        for (position, knob) in self.knobs.iter_mut().enumerate() {
            ui.push_id(position, |ui| constant(ui, knob, label_width));
        }
        ui.horizontal(|ui| {
            if ui.add_sized([share(ui, 3), ROW_HEIGHT], Button::new("Reset all")).clicked() {
                self.knobs.iter_mut().for_each(Knob::reset);
            }
            self.buttons(ui, &[("Print for pasting", Action::PrintConstants)]);
        });
        for (position, (knob, before)) in self.knobs.iter_mut().zip(before).enumerate() {
            knob.settle();
            self.actions.extend((knob.values != before).then_some(Action::Tune(position)));
        }
    }

    fn trace(&mut self, ui: &mut Ui, report: &Report) {
        ui.horizontal(|ui| {
            ui.scope(|ui| {
                ui.set_max_width((ui.available_width() - NUMBER_WIDTH - GAP).max(0.0));
                ui.colored_label(ACCENT, &report.title);
            });
            self.last_button(ui, "Close", Action::CloseTrace);
        });
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.style_mut().wrap_mode = Some(TextWrapMode::Extend);
        let height = ui.text_style_height(&egui::TextStyle::Body);
        let area = ScrollArea::both().id_salt(&report.title).auto_shrink(false);
        area.show_rows(ui, height, report.lines.len(), |ui, rows| {
            for line in &report.lines[rows] {
                match line {
                    Line::Text(text) => ui.label(text),
                    Line::Values(text) => ui.colored_label(VALUES, text),
                };
            }
        });
    }

    /// They share the rest of a row.
    fn buttons(&mut self, ui: &mut Ui, buttons: &[(&str, Action)]) {
        let width = share(ui, buttons.len());
        for &(name, action) in buttons {
            let is_clicked = ui.add_sized([width, ROW_HEIGHT], Button::new(name)).clicked();
            self.actions.extend(is_clicked.then_some(action));
        }
    }

    fn last_button(&mut self, ui: &mut Ui, name: &str, action: Action) {
        ui.add_space((ui.available_width() - NUMBER_WIDTH).max(0.0));
        self.buttons(ui, &[(name, action)]);
    }
}

/// A slider for each scalar, or rows of numbers for a matrix. A click on its name resets it.
fn constant(ui: &mut Ui, knob: &mut Knob, label_width: f32) {
    let name = RichText::new(&knob.name);
    let name = Label::new(if knob.is_turned() { name.color(ACCENT) } else { name });
    let (mut name, mut is_reset) = (Some(name.sense(Sense::CLICK)), false);
    let (count, is_whole) = (knob.values.len(), !matches!(knob.kind, Kind::Float { .. }));
    let speed = (knob.range.end() - knob.range.start()) / 400.0;
    let columns = match count {
        ..=4 => 1,
        _ if count.is_multiple_of(4) => 4,
        _ => 3,
    };
    if let Some(name) = name.take_if(|_| columns > 1 || knob.name.chars().count() > NAME_LETTERS) {
        ui.horizontal(|ui| is_reset = ui.add(name).clicked());
    }
    let is_beside_name = name.is_some();
    for values in knob.values.chunks_mut(columns) {
        ui.horizontal(|ui| {
            if is_beside_name {
                ui.scope(|ui| {
                    ui.set_width(label_width);
                    is_reset |= name.take().is_some_and(|name| ui.add(name).clicked());
                });
            }
            let width = share(ui, columns);
            for value in values {
                match knob.kind {
                    Kind::Bool => {
                        let mut is_set = *value != 0.0;
                        ui.checkbox(&mut is_set, if *value != 0.0 { "true" } else { "false" });
                        *value = is_set.into();
                    }
                    _ if columns == 1 => _ = slider(ui, value, knob.range.clone(), is_whole),
                    _ => _ = number(ui, value, speed, is_whole, width),
                }
            }
        });
    }
    if is_reset {
        knob.reset();
    }
}

fn heading(ui: &mut Ui, text: &str) {
    ui.separator();
    ui.horizontal(|ui| ui.strong(text));
}

fn row(ui: &mut Ui, label: &str, widgets: &mut dyn FnMut(&mut Ui)) {
    ui.horizontal(|ui| {
        ui.scope(|ui| {
            ui.set_width(LABEL_WIDTH);
            ui.label(label);
        });
        widgets(ui);
    });
}

/// The width of each of some widgets that share the rest of a row.
fn share(ui: &Ui, count: usize) -> f32 {
    ((ui.available_width() + GAP) / count as f32 - GAP).max(0.0)
}

/// Fills the rest of a row, and says whether the value changed. Its number can be dragged or typed.
fn slider(ui: &mut Ui, value: &mut f64, range: RangeInclusive<f64>, is_whole: bool) -> bool {
    ui.spacing_mut().slider_width = (ui.available_width() - NUMBER_WIDTH - GAP).max(0.0);
    let speed = (range.end() - range.start()) / 400.0;
    let slider = Slider::new(value, range).show_value(false).clamping(SliderClamping::Never);
    let is_slid = ui.add(if is_whole { slider.integer() } else { slider }).changed();
    number(ui, value, speed, is_whole, NUMBER_WIDTH) || is_slid
}

fn number(ui: &mut Ui, value: &mut f64, speed: f64, is_whole: bool, width: f32) -> bool {
    let before = *value;
    let text = move |value: f64| if is_whole { value.round().to_string() } else { short(value) };
    // Merely entering and leaving a field must not round its value to what it shows.
    let parse = move |typed: &str| {
        if typed == text(before) { Some(before) } else { typed.trim().parse().ok() }
    };
    let field = DragValue::new(value).speed(speed).update_while_editing(false);
    let field = field.custom_formatter(move |value, _| text(value)).custom_parser(parse);
    ui.add_sized([width, ROW_HEIGHT], field);
    if is_whole {
        *value = value.round();
    }
    *value != before
}
