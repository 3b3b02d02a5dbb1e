//! The schema and the parser must take and refuse the same jobs.
//!
//! Each table of a job that has one of every kind is changed in many ways, and both judge the result.

use std::collections::BTreeSet;

use groupshared_jobs::{Error, Fault, Job, SCHEMA};
use serde_json::{Value, json};

fn every_kind_of_table() -> Value {
    json!({
        "version": 1,
        "defines": { "A": 1 },
        "constants": { "a": 1, "b": { "c": 1 } },
        "resources": {
            "Own": { "size": 1 }, "File": { "file": "src" }, "View": { "view": "Own" },
            "Null": { "null": true }, "Random": { "random": {} }, "Steps": { "sequence": {} },
        },
        "samplers": { "S": {} },
        "routines": { "src": { "dispatch": 1, "bind": {} } },
        "pass": [
            { "dispatch": 1 }, { "threads": 1, "repeat": 1 }, { "indirect": "Own" },
            { "copy": "A", "to": "B" }, { "copy_counter": "A", "to": "B" }, { "set_counter": "A" },
            { "clear": "A" }, { "swap": ["A", "B"] }, { "pass": [] }, { "call": "src", "with": {} },
        ],
        "matrix": { "defines": { "B": [1] }, "constants": { "d": [1] } },
        "allow": [{ "finding": "race" }, { "finding": "race", "file": "src" }],
        "expect": { "Own": { "values": [1] }, "File": { "file": "src" }, "View": { "counter": 1 } },
        "requires_limit": {},
        "known_failure": {},
    })
}

/// `src` is a word, an expression and a path that exists.
fn probes() -> Vec<Value> {
    let all = json!([
        true,
        false,
        0,
        1,
        8,
        -1,
        0.5,
        "src",
        [],
        [8],
        [[8]],
        ["src"],
        ["src", "src"],
        {},
        [{}]
    ]);
    all.as_array().unwrap().clone()
}

struct Judge {
    schema: Value,
    disagreements: Vec<String>,
    /// The keys that the parser has taken somewhere.
    taken: BTreeSet<String>,
}

impl Judge {
    fn compare(&mut self, job: &Value, change: &str) -> Result<(), Error> {
        let text = toml::to_string(job).unwrap();
        let parsed = Job::from_text("a.toml", &text).and(Job::tests_in_text("a.toml", &text));
        match (&parsed, self.accepts(&self.schema, job)) {
            (Ok(_), false) => self.disagreements.push(format!("only the parser takes {change}")),
            (Err(error), true) if !is_beyond_a_schema(error.fault()) => {
                self.disagreements
                    .push(format!("only the schema takes {change}: {}", error.fault()));
            }
            _ => {}
        }
        parsed.map(drop)
    }

    /// The part of draft 7 that the schema uses.
    fn accepts(&self, schema: &Value, value: &Value) -> bool {
        let Some(keywords) = schema.as_object() else { return schema == true };
        let (members, items) = (value.as_object(), value.as_array());
        let within = |bound: &Value, holds: fn(&f64, &f64) -> bool, number: Option<f64>| {
            number.is_none_or(|number| holds(&number, &bound.as_f64().unwrap()))
        };
        let has = |key: &Value| members.is_none_or(|all| all.contains_key(key.as_str().unwrap()));
        keywords.iter().all(|(keyword, rule)| match keyword.as_str() {
            "$schema" | "title" | "description" | "definitions" => true,
            "$ref" => {
                self.accepts(self.schema.pointer(&rule.as_str().unwrap()[1..]).unwrap(), value)
            }
            "type" => list(rule).iter().any(|name| is_a(name.as_str().unwrap(), value)),
            "enum" => list(rule).contains(value),
            "pattern" => value.as_str().is_none_or(|text| match rule.as_str().unwrap() {
                "[A-Z]" => text.contains(char::is_uppercase),
                "^0[xX]" => text.to_lowercase().starts_with("0x"),
                "," => text.contains(','),
                other => panic!("the pattern {other}"),
            }),
            "minimum" => within(rule, f64::ge, value.as_f64()),
            "exclusiveMinimum" => within(rule, f64::gt, value.as_f64()),
            "exclusiveMaximum" => within(rule, f64::lt, value.as_f64()),
            "minItems" => within(rule, f64::ge, items.map(|all| all.len() as f64)),
            "maxItems" => within(rule, f64::le, items.map(|all| all.len() as f64)),
            "items" => items.into_iter().flatten().all(|item| self.accepts(rule, item)),
            "required" => list(rule).iter().all(has),
            "properties" => members.into_iter().flatten().all(|(key, member)| {
                rule.get(key).is_none_or(|schema| self.accepts(schema, member))
            }),
            "additionalProperties" => members.into_iter().flatten().all(|(key, member)| {
                schema["properties"].get(key).is_some() || self.accepts(rule, member)
            }),
            "propertyNames" => {
                members.into_iter().flatten().all(|it| self.accepts(rule, &json!(it.0)))
            }
            "dependencies" => members.into_iter().flatten().all(|(key, _)| match &rule[key] {
                Value::Null => true,
                Value::Array(keys) => keys.iter().all(has),
                schema => self.accepts(schema, value),
            }),
            "allOf" => list(rule).iter().all(|schema| self.accepts(schema, value)),
            "anyOf" => list(rule).iter().any(|schema| self.accepts(schema, value)),
            "not" => !self.accepts(rule, value),
            other => panic!("the keyword {other}"),
        })
    }

    /// Changes the table at `pointer` in every way.
    fn vary(&mut self, job: &Value, pointer: &str, words: &BTreeSet<String>) {
        let with = |key: &str, value: Value| {
            let mut job = job.clone();
            job.pointer_mut(pointer).unwrap()[key] = value;
            job
        };
        let own = job.pointer(pointer).unwrap().as_object().unwrap();
        for key in own.keys() {
            let mut job = job.clone();
            job.pointer_mut(pointer).unwrap().as_object_mut().unwrap().remove(key);
            _ = self.compare(&job, &format!("{pointer} without {key}"));
        }
        // The parser lists its keys when it meets another. Without a list, any key will do.
        let refusal = self.compare(&with("unheard", json!(1)), &format!("{pointer}/unheard"));
        let keys = choices(&refusal).unwrap_or(vec!["unheard".into()]);
        for key in words.iter().filter(|word| keys.len() > 1 && !keys.contains(word)) {
            let takes = |probe| self.accepts(&self.schema, &with(key, probe));
            if [json!(1), json!(true), json!("src"), json!({})].into_iter().any(takes) {
                self.disagreements.push(format!("only the schema knows {pointer}/{key}"));
            }
        }
        // Without a dispatch beside it, `bind` is not looked at.
        let is_read = |key: &&String| *key != "bind" || own.contains_key("dispatch");
        for key in keys.iter().filter(is_read) {
            let mut values = probes();
            while let Some(value) = values.pop() {
                let (changed, change) =
                    (with(key, value.clone()), format!("{pointer}/{key} = {value}"));
                // The parser reads `true` as 1 wherever it wants a number. No editor should offer that.
                if value.is_boolean() && !self.accepts(&self.schema, &changed) {
                    let number = with(key, json!(u8::from(value == true)));
                    if self.accepts(&self.schema, &number) {
                        continue;
                    }
                }
                let outcome = self.compare(&changed, &change);
                if outcome.is_ok() {
                    self.taken.insert(key.clone());
                }
                if let Some(known) = choices(&outcome).filter(|_| value == "src") {
                    values.extend(known.iter().map(|word| json!(word.to_lowercase())));
                    let mut others =
                        words.iter().filter(|it| !known.iter().any(|k| k.eq_ignore_ascii_case(it)));
                    if key != "call"
                        && let Some(word) =
                            others.find(|it| self.accepts(&self.schema, &with(key, json!(it))))
                    {
                        self.disagreements
                            .push(format!("only the schema takes {pointer}/{key} = {word}"));
                    }
                }
            }
        }
    }
}

/// What depends on other files, or on names that the job itself gives.
fn is_beyond_a_schema(fault: &Fault) -> bool {
    match fault {
        Fault::UnknownWord { what, .. } => ["routine", "parameter", "axis", "value"].contains(what),
        Fault::Read { .. } | Fault::NotANumber { .. } | Fault::EmptyTest | Fault::AllExcluded => {
            true
        }
        Fault::MissingArgument { .. } | Fault::RepeatedValue { .. } => true,
        _ => false,
    }
}

fn choices(outcome: &Result<(), Error>) -> Option<Vec<String>> {
    match outcome.as_ref().err()?.fault() {
        Fault::UnknownWord { choices, .. } | Fault::UnknownFormat { choices, .. } => {
            Some(choices.known.clone())
        }
        _ => None,
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

fn is_a(name: &str, value: &Value) -> bool {
    match value {
        Value::Bool(_) => name == "boolean",
        Value::Number(number) => name == "number" || name == "integer" && !number.is_f64(),
        Value::String(_) => name == "string",
        Value::Array(_) => name == "array",
        Value::Object(_) => name == "object",
        // What `nan` and `inf` become.
        Value::Null => name == "number",
    }
}

/// Calls `visit` with the pointer to each table in a document.
fn for_each_table(value: &Value, pointer: &str, visit: &mut dyn FnMut(&str, &Value)) {
    for (key, member) in value.as_object().inspect(|_| visit(pointer, value)).into_iter().flatten()
    {
        for_each_table(member, &format!("{pointer}/{key}"), visit);
    }
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        for_each_table(item, &format!("{pointer}/{index}"), visit);
    }
}

fn judge() -> Judge {
    let schema = serde_json::from_str(SCHEMA).unwrap();
    Judge { schema, disagreements: Vec::new(), taken: BTreeSet::new() }
}

#[test]
fn the_schema_and_the_parser_agree() {
    let (mut judge, mut keys, mut words) = (judge(), BTreeSet::new(), BTreeSet::new());
    for_each_table(&judge.schema, "", &mut |_, schema| {
        keys.extend(
            schema["properties"].as_object().into_iter().flat_map(|all| all.keys().cloned()),
        );
        words.extend(
            list(&schema["enum"]).iter().filter_map(|word| Some(word.as_str()?.to_owned())),
        );
    });
    words.extend(keys.clone());
    // One part at a time, since small jobs are quick to judge.
    let all = every_kind_of_table();
    let parts = all.as_object().unwrap().iter().flat_map(|(key, part)| match part {
        Value::Array(items) => items.iter().map(|item| json!({ key: [item] })).collect(),
        Value::Object(members) if ["resources", "expect"].contains(&key.as_str()) => {
            members.iter().map(|(name, member)| json!({ key: { name: member } })).collect()
        }
        _ => vec![json!({ key: part })],
    });
    let others =
        [json!({ "test": [{ "expect_error": "" }] }), json!({ "shader": "src", "dispatch": 1 })];
    for mut job in parts.chain(others) {
        job["version"] = json!(1);
        let is_call = job["pass"][0]["call"].is_string();
        if is_call {
            job["routines"] = all["routines"].clone();
        }
        judge.compare(&job, &job.to_string()).unwrap();
        let varies_top =
            job.as_object().unwrap().len() == 1 || job["shader"].is_string() || is_call;
        for_each_table(&job, "", &mut |pointer, _| {
            if varies_top || !pointer.is_empty() {
                judge.vary(&job, pointer, &words);
            }
        });
    }
    // No probe suits these, and the parser lists no choices for them.
    assert_eq!(keys.difference(&judge.taken).collect::<Vec<_>>(), ["hlsl_version", "profile"]);
    let profiles =
        (4..8).flat_map(|a| (0..10).map(move |b| json!({ "profile": format!("cs_{a}_{b}") })));
    let years =
        (2015..2030).flat_map(|year| [json!(year), json!(year.to_string())]).chain([json!("202x")]);
    for mut job in profiles.chain(years.map(|year| json!({ "hlsl_version": year }))) {
        job["version"] = json!(1);
        _ = judge.compare(&job, &job.to_string());
    }
    assert!(judge.disagreements.is_empty(), "{}", judge.disagreements.join("\n"));
}

#[test]
fn the_schema_takes_every_job_of_the_project() {
    let (judge, mut count) = (judge(), 0);
    let mut pending = vec![std::path::PathBuf::from("../../tests"), "../../examples".into()];
    while let Some(path) = pending.pop() {
        pending.extend(path.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path()));
        if path.extension().is_some_and(|it| it == "toml") {
            // `toml` holds integers in 64 bits with a sign, and a few tests need more.
            let Ok(job) = std::fs::read_to_string(&path).unwrap().parse::<toml::Table>() else {
                continue;
            };
            let job = serde_json::to_value(job).unwrap();
            assert!(judge.accepts(&judge.schema, &job), "{}", path.display());
            count += 1;
        }
    }
    assert!(count > 20, "{count}");
}
