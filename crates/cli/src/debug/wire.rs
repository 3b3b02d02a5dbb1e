//! Messages to and from the editor. `dapts` has the protocol's types, but leaves their framing to us.

use std::fmt::Display;
use std::io::{self, BufRead, Read, Write};
use std::sync::mpsc::{self, Receiver, TryRecvError};

use dapts::{
    IEvent, IRequest, OutputEvent, OutputEventCategory, Request, Response, event, request,
};
use groupshared::Interrupt;
use serde::Serialize;
use serde_json::Value;

use crate::error::{Error, Result};
use crate::terminal::printable;

const LONGEST_HEADER: u64 = 1 << 10;
const LONGEST_MESSAGE: u64 = 16 << 20;

/// The body of a response, or why the request has failed.
pub type Answer = Result<Value, String>;

/// Why the conversation is over.
#[derive(Clone)]
pub enum End {
    Disconnected,
    Gone,
    Broken(String),
}

pub struct Wire {
    requests: Receiver<Result<Request, End>>,
    sent: i64,
    end: Option<End>,
}

impl Wire {
    /// The calling thread's dispatches are interrupted once the editor has said its last.
    pub fn open() -> Result<Self> {
        let ((sender, requests), interrupt) = (mpsc::channel(), Interrupt::of_this_thread());
        let listen = move || {
            loop {
                let message = read(&mut io::stdin().lock());
                let is_last =
                    !message.as_ref().is_ok_and(|it| it.command != request::Disconnect::COMMAND);
                if sender.send(message).is_err() || is_last {
                    return interrupt.raise();
                }
            }
        };
        std::thread::Builder::new().name("editor".into()).spawn(listen).map_err(Error::new)?;
        Ok(Self { requests, sent: 0, end: None })
    }

    pub fn next(&mut self) -> Result<Request, End> {
        let message =
            self.end.clone().map_or_else(|| self.requests.recv().unwrap_or(Err(End::Gone)), Err);
        message.map_err(|end| self.end(end))
    }

    /// One that has come already.
    pub fn waiting(&mut self) -> Result<Option<Request>, End> {
        match self.end.clone().map_or_else(|| self.requests.try_recv(), |end| Ok(Err(end))) {
            Ok(message) => message.map(Some).map_err(|end| self.end(end)),
            Err(TryRecvError::Empty) => Ok(None),
            Err(TryRecvError::Disconnected) => Err(self.end(End::Gone)),
        }
    }

    /// The first reason is the one that counts.
    pub fn end(&mut self, end: End) -> End {
        self.end.get_or_insert(end).clone()
    }

    pub fn respond(&mut self, request: &Request, answer: Answer) {
        let mut message = value(&Response {
            request_seq: request.seq,
            success: answer.is_ok(),
            message: answer.as_ref().err().map(|why| printable(why)),
            body: answer.ok().filter(|body| !body.is_null()),
        });
        message["command"] = request.command.as_str().into();
        self.send("response", message);
    }

    pub fn event<E: IEvent>(&mut self, body: E::Body) {
        self.send(
            "event",
            value(&dapts::Event { seq: 0, event: E::EVENT.into(), body: value(&body) }),
        );
    }

    /// A line for the editor's console, which may well obey a terminal's escapes.
    pub fn output(&mut self, category: OutputEventCategory, text: &dyn Display) {
        let output = printable(&format!("{text}\n"));
        self.event::<event::Output>(OutputEvent {
            category: Some(category),
            output,
            ..Default::default()
        });
    }

    fn send(&mut self, kind: &str, mut message: Value) {
        self.sent += 1;
        (message["seq"], message["type"]) = (self.sent.into(), kind.into());
        let (text, mut out) = (message.to_string(), io::stdout().lock());
        if write!(out, "Content-Length: {}\r\n\r\n{text}", text.len())
            .and_then(|()| out.flush())
            .is_err()
        {
            self.end(End::Gone);
            Interrupt::of_this_thread().raise();
        }
    }
}

/// Gives `work` the arguments of a request.
pub fn answer<R: IRequest>(
    request: &Request,
    work: impl FnOnce(R::Arguments) -> Result<R::Response, String>,
) -> Answer {
    let arguments = serde_json::from_value(request.arguments.clone());
    Ok(value(&work(
        arguments.map_err(|why| format!("wrong arguments for `{}`: {why}", R::COMMAND))?,
    )?))
}

pub fn value(message: &impl Serialize) -> Value {
    serde_json::to_value(message).expect("the protocol's types are all JSON")
}

fn read(input: &mut impl BufRead) -> Result<Request, End> {
    let broken = |why: String| End::Broken(format!("a message from the editor is broken: {why}"));
    let mut length = None;
    loop {
        let mut line = Vec::new();
        input.take(LONGEST_HEADER).read_until(b'\n', &mut line).map_err(|_| End::Gone)?;
        let text = String::from_utf8_lossy(&line);
        match text.trim_end().split_once(':') {
            _ if line.is_empty() && length.is_none() => return Err(End::Gone),
            None if text.trim_end().is_empty() => break,
            Some((name, count)) if name.eq_ignore_ascii_case("Content-Length") => {
                let count = count.trim().parse().ok().filter(|&count| count <= LONGEST_MESSAGE);
                length = Some(count.ok_or_else(|| {
                    broken(format!(
                        "expected a length up to {LONGEST_MESSAGE} in `{}`",
                        text.trim_end()
                    ))
                })?);
            }
            Some((name, _)) if line.ends_with(b"\n") && name.starts_with("Content-") => {}
            _ => {
                return Err(broken(format!(
                    "expected `Content-Length: N`, found `{:.60}`",
                    text.trim_end()
                )));
            }
        }
    }
    let (length, mut body) =
        (length.ok_or_else(|| broken("it has no `Content-Length`".into()))?, Vec::new());
    match input.take(length).read_to_end(&mut body).map_err(|_| End::Gone)? as u64 {
        count if count < length => {
            Err(broken(format!("it ends after {count} of its {length} bytes")))
        }
        _ => {
            serde_json::from_slice(&body).map_err(|why| broken(format!("it is no request: {why}")))
        }
    }
}
