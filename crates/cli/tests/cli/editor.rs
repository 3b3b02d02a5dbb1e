//! An editor's side of the Debug Adapter Protocol.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::support::Folder;

pub struct Editor {
    pub adapter: Child,
    input: BufReader<ChildStdout>,
    events: VecDeque<Value>,
    sent: u64,
    /// All the `output` events so far.
    pub console: String,
}

impl Editor {
    pub fn open(folder: &Folder) -> Self {
        let mut command = folder.command("debug");
        let pipes = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut adapter = pipes.spawn().unwrap();
        let input = BufReader::new(adapter.stdout.take().unwrap());
        Self { adapter, input, events: VecDeque::new(), sent: 0, console: String::new() }
    }

    /// Up to where breakpoints are set. `args` are split at spaces.
    pub fn launch(folder: &Folder, program: &str, args: &str, mut more: Value) -> Self {
        let mut editor = Self::open(folder);
        editor.ask("initialize", json!({ "adapterID": "groupshared" }));
        editor.event("initialized");
        (more["program"], more["args"]) = (program.into(), args.split_whitespace().collect());
        editor.ask("launch", more);
        editor
    }

    pub fn write(&mut self, bytes: &str) {
        self.adapter.stdin.as_mut().unwrap().write_all(bytes.as_bytes()).unwrap();
    }

    fn read(&mut self) -> Value {
        let mut header = String::new();
        while !header.ends_with("\r\n\r\n") {
            assert!(
                self.input.read_line(&mut header).unwrap() > 0,
                "it has ended:\n{}",
                self.console
            );
        }
        let mut body = vec![0; header["Content-Length: ".len()..].trim().parse().unwrap()];
        self.input.read_exact(&mut body).unwrap();
        let message: Value = serde_json::from_slice(&body).unwrap();
        self.console += message["body"]["output"].as_str().unwrap_or_default();
        message
    }

    /// The body of the response, or its error.
    pub fn try_ask(&mut self, command: &str, arguments: Value) -> Result<Value, String> {
        self.sent += 1;
        let text = json!({ "seq": self.sent, "type": "request", "command": command, "arguments": arguments });
        self.write(&format!("Content-Length: {}\r\n\r\n{text}", text.to_string().len()));
        loop {
            let mut message = self.read();
            if message["type"] == "event" {
                self.events.push_back(message);
                continue;
            }
            assert_eq!(
                (&message["request_seq"], &message["command"]),
                (&text["seq"], &text["command"])
            );
            return match message["success"] == true {
                true => Ok(message["body"].take()),
                false => Err(message["message"].as_str().unwrap().into()),
            };
        }
    }

    #[track_caller]
    pub fn ask(&mut self, command: &str, arguments: Value) -> Value {
        self.try_ask(command, arguments).unwrap_or_else(|why| panic!("{command}: {why}"))
    }

    /// The body of the next one of a kind. No stop and no end may come before it.
    #[track_caller]
    pub fn event(&mut self, kind: &str) -> Value {
        loop {
            let mut event = self.events.pop_front().unwrap_or_else(|| self.read());
            if event["event"] == kind {
                return event["body"].take();
            }
            assert!(
                event["event"] != "stopped" && event["event"] != "exited",
                "{event}\n{}",
                self.console
            );
        }
    }

    /// Gives the status and the standard error, once the process has gone.
    pub fn leave(mut self) -> (Option<i32>, String) {
        drop(self.adapter.stdin.take());
        let (mut errors, mut pipe) = (String::new(), self.adapter.stderr.take().unwrap());
        pipe.read_to_string(&mut errors).unwrap();
        (self.adapter.wait().unwrap().code(), errors)
    }

    /// Each frame of a thread as its function and line.
    pub fn stack(&mut self, thread: &Value) -> Vec<(String, u64)> {
        let frames = self.frames(thread).into_iter();
        frames
            .map(|it| (it["name"].as_str().unwrap().into(), it["line"].as_u64().unwrap()))
            .collect()
    }

    pub fn frames(&mut self, thread: &Value) -> Vec<Value> {
        list(self.ask("stackTrace", json!({ "threadId": thread }))["stackFrames"].take())
    }

    pub fn threads(&mut self) -> Vec<Value> {
        list(self.ask("threads", Value::Null)["threads"].take())
    }

    pub fn scope(&mut self, frame: &Value, name: &str) -> Vec<Value> {
        let scopes = list(self.ask("scopes", json!({ "frameId": frame["id"] }))["scopes"].take());
        self.parts(named(&scopes, name))
    }

    pub fn parts(&mut self, whole: &Value) -> Vec<Value> {
        let arguments = json!({ "variablesReference": whole["variablesReference"] });
        list(self.ask("variables", arguments)["variables"].take())
    }

    /// The value or the error.
    pub fn watch(&mut self, frame: &Value, expression: &str) -> String {
        let arguments =
            json!({ "expression": expression, "frameId": frame["id"], "context": "watch" });
        self.try_ask("evaluate", arguments)
            .map_or_else(|why| why, |it| it["result"].as_str().unwrap().into())
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        _ = self.adapter.kill();
        _ = self.adapter.wait();
    }
}

pub fn list(value: Value) -> Vec<Value> {
    serde_json::from_value(value).unwrap()
}

#[track_caller]
pub fn named<'a>(all: &'a [Value], name: &str) -> &'a Value {
    all.iter().find(|it| it["name"] == name).unwrap_or_else(|| panic!("no {name} in {all:?}"))
}

/// Each as a declaration, such as `float t = 2`.
pub fn declarations(variables: &[Value]) -> Vec<String> {
    let word = |it: &Value, key| it[key].as_str().unwrap().to_owned();
    variables
        .iter()
        .map(|it| format!("{} {} = {}", word(it, "type"), word(it, "name"), word(it, "value")))
        .collect()
}
