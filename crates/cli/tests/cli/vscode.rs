//! The VS Code extension's declarations, applied as that editor documents them.

use regex_lite::Regex;
use serde_json::{Value, json};

use crate::editor::Editor;
use crate::support::{Folder, repository};

fn contribution(kind: &str) -> Value {
    let manifest = std::fs::read(repository().join("editors/vscode/package.json")).unwrap();
    serde_json::from_slice::<Value>(&manifest).unwrap()["contributes"][kind][0].take()
}

/// The problems in a command's output, each as its severity, file, line, column and message.
fn problems(output: &str) -> Vec<Vec<String>> {
    let patterns = contribution("problemMatchers")["pattern"].take();
    let patterns = patterns.as_array().unwrap();
    let field = |lines: &[&str], name: &str| {
        let (pattern, line) = patterns.iter().zip(lines).find(|(it, _)| it[name].is_u64())?;
        let groups = Regex::new(pattern["regexp"].as_str()?).unwrap().captures(line)?;
        Some(groups[pattern[name].as_u64()? as usize].to_owned())
    };
    let names = ["severity", "file", "line", "column", "message"];
    let lines: Vec<_> = output.lines().collect();
    let problem = |lines: &[&str]| names.iter().map(|name| field(lines, name)).collect();
    lines.windows(patterns.len()).filter_map(problem).collect()
}

#[test]
fn the_problem_matcher_places_errors_and_findings() {
    for (body, column, part) in
        [("Out[0] = missing;", "10", "missing"), ("Out[0] = id.x;", "1", "race")]
    {
        let folder = Folder::with_shader("RWStructuredBuffer<uint> Out;", body);
        let output = folder.run("a.hlsl --dispatch 2 --new Out=1").stderr;
        let problems = problems(&output);
        assert_eq!(problems.len(), 1, "{output}");
        assert_eq!(problems[0][..4], ["error", "a.hlsl", "3", column], "{output}");
        assert!(problems[0][4].contains(part), "{output}");
    }
}

#[test]
fn the_first_launch_configuration_starts_the_adapter() {
    let debugger = contribution("debuggers");
    assert_eq!(
        (&debugger["runtime"], &debugger["args"]),
        (&json!("groupshared"), &json!(["debug"]))
    );
    let folder = Folder::with_shader("RWTexture2D<float4> Output;", "Output[id.xy] = 1;");
    let mut launch = debugger["initialConfigurations"][0].clone();
    for (key, variable, path) in
        [("program", "${file}", "a.hlsl"), ("cwd", "${workspaceFolder}", "")]
    {
        assert_eq!(launch[key], variable);
        launch[key] = json!(folder.path(path));
    }
    launch["stopOnEntry"] = true.into();

    let mut editor = Editor::open(&folder);
    editor.ask("initialize", json!({ "adapterID": debugger["type"] }));
    editor.ask("launch", launch);
    editor.ask("configurationDone", Value::Null);
    let thread = editor.event("stopped")["threadId"].take();
    assert_eq!(editor.stack(&thread)[0].0, "main");
}
