//! An editor that has `groupshared debug` run to a breakpoint.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::Child;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

/// Returns once the adapter, whose input and output are pipes, has stopped at one of the `lines`.
pub fn reach(adapter: &mut Child, launch: Value, lines: &[usize]) -> Result<()> {
    let breakpoints: Vec<_> = lines.iter().map(|line| json!({ "line": line })).collect();
    let source = json!({ "path": launch["program"] });
    let requests = [
        ("initialize", json!({ "adapterID": "groupshared" })),
        ("launch", launch),
        ("setBreakpoints", json!({ "source": source, "breakpoints": breakpoints })),
        ("setExceptionBreakpoints", json!({ "filters": [] })),
        ("configurationDone", Value::Null),
    ];
    let input = adapter.stdin.as_mut().context("no pipe leads to the adapter")?;
    for (seq, (command, arguments)) in (1..).zip(requests) {
        let request =
            json!({ "seq": seq, "type": "request", "command": command, "arguments": arguments });
        write!(input, "Content-Length: {}\r\n\r\n{request}", request.to_string().len())?;
    }

    let mut output = BufReader::new(adapter.stdout.as_mut().context("no pipe leads back")?);
    loop {
        let mut header = String::new();
        while !header.ends_with("\r\n\r\n") {
            ensure!(output.read_line(&mut header)? > 0, "the adapter has ended");
        }
        let mut body = vec![0; header.trim_start_matches("Content-Length:").trim().parse()?];
        output.read_exact(&mut body)?;
        let message: Value = serde_json::from_slice(&body)?;
        ensure!(message["success"] != false && message["event"] != "exited", "no stop: {message}");
        if message["event"] == "stopped" {
            ensure!(message["body"]["reason"] == "breakpoint", "another stop: {message}");
            return Ok(());
        }
    }
}
