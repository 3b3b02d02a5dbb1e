//! The few of winit's events that sliders, buttons and fields of numbers need.

use egui::{Event, Key, Modifiers, MouseWheelUnit, PointerButton, Pos2, vec2};
use winit::event::{KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard;

#[derive(Default)]
pub struct Input {
    pub events: Vec<Event>,
    pub modifiers: Modifiers,
    pointer: Pos2,
}

impl Input {
    /// `scale` is the pixels in one of egui's points.
    pub fn add(&mut self, event: &WindowEvent, scale: f32) {
        let modifiers = self.modifiers;
        match event {
            WindowEvent::CursorMoved { position, .. } => {
                self.pointer = Pos2::new(position.x as f32, position.y as f32) / scale;
                self.events.push(Event::PointerMoved(self.pointer));
            }
            WindowEvent::CursorLeft { .. } => self.events.push(Event::PointerGone),
            WindowEvent::MouseInput { state, button: MouseButton::Left, .. } => {
                let (pos, button) = (self.pointer, PointerButton::Primary);
                let pressed = state.is_pressed();
                self.events.push(Event::PointerButton { pos, button, pressed, modifiers });
            }
            WindowEvent::MouseWheel { delta, .. } => {
                let (unit, delta) = match *delta {
                    MouseScrollDelta::LineDelta(x, y) => (MouseWheelUnit::Line, vec2(x, y)),
                    MouseScrollDelta::PixelDelta(by) => {
                        (MouseWheelUnit::Point, vec2(by.x as f32, by.y as f32) / scale)
                    }
                };
                self.events.push(Event::MouseWheel { unit, delta, modifiers });
            }
            WindowEvent::ModifiersChanged(keys) => {
                let keys = keys.state();
                let (alt, ctrl, shift) = (keys.alt_key(), keys.control_key(), keys.shift_key());
                let mac_cmd = cfg!(target_os = "macos") && keys.super_key();
                let command = if cfg!(target_os = "macos") { mac_cmd } else { ctrl };
                self.modifiers = Modifiers { alt, ctrl, shift, mac_cmd, command };
            }
            WindowEvent::KeyboardInput { event, .. } => self.add_key(event),
            _ => {}
        }
    }

    fn add_key(&mut self, event: &KeyEvent) {
        let key = match &event.logical_key {
            // The two libraries both take their names from the web's standard.
            keyboard::Key::Named(named) => Key::from_name(&format!("{named:?}")),
            other => other.to_text().and_then(Key::from_name),
        };
        let (pressed, modifiers) = (event.state.is_pressed(), self.modifiers);
        let event_of =
            |key| Event::Key { key, physical_key: None, pressed, repeat: false, modifiers };
        self.events.extend(key.map(event_of));
        let text = event.text.as_ref().filter(|text| !text.contains(char::is_control));
        let typed = text.filter(|_| pressed && !modifiers.command);
        self.events.extend(typed.map(|text| Event::Text(text.to_string())));
    }
}
