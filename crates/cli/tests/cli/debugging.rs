//! `groupshared debug`, over its pipes.

use serde_json::{Value, json};

use crate::editor::{Editor, declarations, list, named};
use crate::support::{Folder, assert_has, bytes, repository};

pub const SHADER: &str = include_str!("shading.hlsl");
pub const FLAGS: &str = "--dispatch 2 --new Hits=16 --new Output=16x1 --in Peeked=peeked.bin \
    --new Peeked=8x1 --set gain=10 --set onlyPeeked=0.25 --set basis=1,2,3,4,5,6";

pub fn folder() -> Folder {
    let folder = Folder::with(&[("shading.hlsl", SHADER)]);
    folder.write("peeked.bin", bytes(&[0f32, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]));
    folder
}

/// The one that ends in a comment with this word.
fn line(tag: &str) -> u64 {
    1 + SHADER.lines().position(|line| line.ends_with(&format!("//{tag}"))).unwrap() as u64
}

fn set_breakpoints(
    editor: &mut Editor,
    folder: &Folder,
    file: &str,
    breakpoints: Value,
) -> Vec<Value> {
    let arguments = json!({ "source": { "path": folder.path(file) }, "breakpoints": breakpoints });
    list(editor.ask("setBreakpoints", arguments)["breakpoints"].take())
}

/// Thread 11 is the fourth of the second group.
fn stopped_at(folder: &Folder, breakpoints: Value) -> (Editor, Value) {
    let mut editor = Editor::launch(folder, "shading.hlsl", FLAGS, json!({ "thread": [11, 0, 0] }));
    let set = set_breakpoints(&mut editor, folder, "shading.hlsl", breakpoints);
    editor.ask("configurationDone", Value::Null);
    let mut stop = editor.event("stopped");
    assert_eq!(
        (&stop["reason"], &stop["hitBreakpointIds"][0]),
        (&json!("breakpoint"), &set[0]["id"])
    );
    (editor, stop["threadId"].take())
}

#[track_caller]
fn step(editor: &mut Editor, command: &str, thread: &Value, expected: &[(&str, &str)]) {
    editor.ask(command, json!({ "threadId": thread }));
    assert_eq!(&editor.event("stopped")["threadId"], thread);
    let expected: Vec<_> =
        expected.iter().map(|&(name, tag)| (name.to_owned(), line(tag))).collect();
    assert_eq!(editor.stack(thread), expected);
}

#[track_caller]
fn finish(mut editor: Editor, status: u8) -> String {
    editor.ask("continue", json!({ "threadId": 1 }));
    assert_eq!(editor.event("exited")["exitCode"], status, "{}", editor.console);
    editor.event("terminated");
    editor.ask("disconnect", json!({}));
    let console = editor.console.clone();
    assert_eq!(editor.leave(), (Some(0), String::new()));
    console
}

#[test]
fn steps_go_in_over_and_out_and_past_a_barrier() {
    let folder = folder();
    let (mut editor, thread) = stopped_at(&folder, json!([{ "line": line("lists") }]));
    let (editor_mut, main) = (&mut editor, ("main", "shoot"));
    step(editor_mut, "next", &thread, &[main]);
    step(editor_mut, "stepIn", &thread, &[("shoot", "declare"), main]);
    step(editor_mut, "next", &thread, &[("shoot", "id"), main]);
    step(editor_mut, "next", &thread, &[("shoot", "distance"), main]);
    step(editor_mut, "stepIn", &thread, &[("square", "count"), ("shoot", "distance"), main]);

    let frames = editor.frames(&thread);
    assert_eq!(frames[0]["source"]["name"], "shading.hlsl");
    assert_eq!(declarations(&editor.scope(&frames[0], "Locals")), ["float v = 5.5"]);
    assert_eq!(
        declarations(&editor.scope(&frames[1], "Locals")),
        [
            "uint i = 11",
            "float2x2 turn = ((0, 1), (-1, 0))",
            "Hit hit = {(base) = {id = 11}, t = ?, normal = (?, ?, ?)}",
        ]
    );
    assert_eq!(editor.watch(&frames[2], "peek"), "3.25");

    editor.ask("stepOut", json!({ "threadId": thread }));
    editor.event("stopped");
    step(&mut editor, "next", &thread, &[("shoot", "method"), main]);
    step(&mut editor, "stepIn", &thread, &[("scale", "scale"), ("shoot", "method"), main]);
    let method = &editor.frames(&thread)[0];
    assert_eq!(editor.watch(method, "t * by + this.id"), "91.5");
    editor.ask("stepOut", json!({ "threadId": thread }));
    editor.event("stopped");
    for tag in ["barrier", "other"] {
        step(&mut editor, "next", &thread, &[("main", tag)]);
    }
    assert_has(&finish(editor, 0), "[11, 0, 0] t is 91\n");
}

#[test]
fn every_kind_of_memory_shows_by_its_names_and_types() {
    let folder = folder();
    let (mut editor, thread) = stopped_at(&folder, json!([{ "line": line("end") }]));
    let frame = &editor.frames(&thread)[0];
    let locals = editor.scope(frame, "Locals");
    assert_eq!(
        declarations(&locals),
        [
            "uint3 id = (11, 0, 0)",
            "uint t = 3",
            "float2x2 turn = ((0, 1), (-1, 0))",
            "float peek = 3.25",
            "float[3] list = {5, 7, 9}",
            "Hit other = {(base) = {id = 12}, t = 91, normal = (2, -1, 6)}",
        ]
    );
    let rows = editor.parts(named(&locals, "turn"));
    assert_eq!(declarations(&rows), ["float2 [0] = (0, 1)", "float2 [1] = (-1, 0)"]);
    let components = editor.parts(&rows[1]);
    assert_eq!(declarations(&components), ["float x = -1", "float y = 0"]);
    assert_eq!(components[0]["evaluateName"], "turn[1].x");

    assert_eq!(
        declarations(&editor.scope(frame, "Statics")),
        ["float HALF = 0.5", "uint calls = 1"]
    );
    assert_eq!(
        declarations(&editor.scope(frame, "Constants")),
        ["float2x3 basis = ((1, 2, 3), (4, 5, 6))", "float gain = 10", "float onlyPeeked = 0.25",]
    );
    let tile = &editor.scope(frame, "Groupshared")[0];
    assert_eq!((&tile["type"], &tile["indexedVariables"]), (&json!("Hit[8]"), &json!(8)));
    let page = json!({ "variablesReference": tile["variablesReference"], "filter": "indexed", "start": 6, "count": 1 });
    assert_eq!(
        declarations(&list(editor.ask("variables", page)["variables"].take())),
        ["Hit [6] = {(base) = {id = 14}, t = 118, normal = (2, -1, 6)}"]
    );
    let resources = editor.scope(frame, "Resources");
    assert_eq!(
        declarations(&resources),
        [
            "Texture2D<float> Peeked = 8x1 R32_FLOAT",
            "RWStructuredBuffer<Hit> Hits = 16 elements",
            "RWTexture2D<float2> Output = 16x1 R32G32_FLOAT",
        ]
    );
    let row = &editor.parts(&resources[2])[0];
    assert_eq!(
        declarations(&editor.parts(row)[11..12]),
        ["float2 [11, 0] = (0.0000002, -0.0000001)"]
    );

    for (expression, value) in [
        ("other.id", "12"),
        ("other.normal.zyx", "(6, -1, 2)"),
        ("tile[7 - t].t - Hits[id.x].t", "1"),
        ("mul(basis, other.normal)", "(18, 39)"),
        ("turn._m10 < 0 && list[t - 1] == 9", "true"),
        ("(int) t - 4", "-1"),
        ("t - 4", "4294967295"),
        ("length(float2(3, 4)) * HALF", "2.5"),
        ("Peeked[uint2(t + 1, 0)] + Peeked.Load(int3(7, 0, 0))", "11"),
        ("SV_GroupID", "(1, 0, 0)"),
        ("tile[8]", "the index 8 is out of range"),
        ("hit", "`hit` is not in scope here"),
        ("gian", "there is no `gian` here; did you mean `gain`?"),
        ("other + 1", "`other` is a `Hit`; name a number in it"),
        ("1)); for (;;) ((1", "expected one expression of at most 1000 bytes"),
    ] {
        assert_eq!(editor.watch(frame, expression), value, "{expression}");
    }
    let hover = json!({ "expression": "other", "frameId": frame["id"], "context": "hover" });
    let hover = editor.ask("evaluate", hover);
    assert_eq!((&hover["type"], &editor.parts(&hover)[1]["value"]), (&json!("Hit"), &json!("91")));
    finish(editor, 0);
}

#[test]
fn breakpoints_stop_one_thread_and_heed_their_conditions() {
    let folder = folder();
    let breakpoints = json!([
        { "line": line("fill"), "condition": "n > 0 && list[n] != 6" },
        { "line": line("for"), "condition": "n == 7" },
        { "line": line("even") },
        { "line": line("odd") },
    ]);
    let (mut editor, thread) = stopped_at(&folder, breakpoints);
    let frame = &editor.frames(&thread)[0];
    assert_eq!(
        declarations(&editor.scope(frame, "Locals")),
        ["float[3] list = {5, 7, 7}", "int n = 2"]
    );
    step(&mut editor, "continue", &thread, &[("main", "odd")]);

    // The even threads have taken their branch, and wait.
    let threads = editor.threads();
    assert_eq!((threads.len(), &threads[0]["name"]), (8, &json!("thread (11, 0, 0)")));
    let even = &named(&threads, "thread (12, 0, 0)")["id"];
    assert_eq!(editor.stack(even), [("main".into(), line("even"))]);
    let frame = &editor.frames(even)[0];
    assert_eq!(editor.watch(frame, "other.t"), "89.5");
    step(&mut editor, "next", even, &[("main", "store")]);

    let moved = set_breakpoints(
        &mut editor,
        &folder,
        "shading.hlsl",
        json!([
            { "line": line("first") - 1 }, { "line": 10 }, { "line": line("last"), "condition": "nonsense(" }
        ]),
    );
    assert_eq!((&moved[0]["line"], &moved[1]["verified"]), (&json!(line("first")), &json!(false)));
    step(&mut editor, "continue", &thread, &[("main", "last")]);
    assert_has(&finish(editor, 0), "error: in the condition `nonsense(`");
}

#[test]
fn it_stops_on_entry_only_if_asked_and_saves_what_run_would() {
    let folder = folder();
    folder.run(&format!("shading.hlsl {FLAGS} --out Hits=run.bin")).succeeds();
    let flags = format!("{FLAGS} --out Hits=debug.bin");
    let mut editor = Editor::launch(&folder, "shading.hlsl", &flags, json!({}));
    editor.ask("configurationDone", Value::Null);
    assert_eq!(editor.event("exited")["exitCode"], 0);
    assert_eq!(folder.read("debug.bin"), folder.read("run.bin"));

    let mut editor = Editor::launch(&folder, "shading.hlsl", FLAGS, json!({ "stopOnEntry": true }));
    editor.ask("configurationDone", Value::Null);
    let stop = editor.event("stopped");
    assert_eq!(stop["reason"], "entry");
    assert_eq!(editor.stack(&stop["threadId"]), [("main".into(), line("first"))]);
}

#[test]
fn each_finding_stops_with_its_threads() {
    let source = "RWStructuredBuffer<uint> Out; groupshared uint s[4];
        void put(uint i, uint x) { s[i] = x; }
        [numthreads(4, 1, 1)] void main(uint id : SV_DispatchThreadID, uint t : SV_GroupIndex) {
            put(t, id);
            uint sum = 0, unset;
            for (uint i = 0; i < 3; i++)
                sum += s[i == 2 ? 3 - t : t];
            if (id == 9) sum += unset;
            Out[id == 14 ? 5 : id] = sum + 1;
        }";
    let folder = Folder::with(&[("a.hlsl", source)]);
    let mut editor =
        Editor::launch(&folder, "a.hlsl", "--dispatch 4 --new Out=16", json!({ "thread": [1] }));
    editor.ask("configurationDone", Value::Null);
    let next = |editor: &mut Editor, kind: &str, names: &[&str]| {
        let stop = editor.event("stopped");
        let (info, threads) = (editor.ask("exceptionInfo", stop.clone()), editor.threads());
        assert_eq!((&stop["reason"], &info["exceptionId"]), (&json!("exception"), &json!(kind)));
        assert_eq!(threads[0]["id"], stop["threadId"]);
        names.iter().zip(&threads).for_each(|(name, thread)| assert_eq!(&thread["name"], name));
        threads.into_iter().map(|mut thread| thread["id"].take()).collect::<Vec<_>>()
    };
    let frames =
        |names: &[(&str, u64)]| names.iter().map(|it| (it.0.to_owned(), it.1)).collect::<Vec<_>>();

    let ids = next(&mut editor, "race", &["thread (0, 0, 0)", "thread (3, 0, 0)"]);
    let reader = &editor.frames(&ids[0])[0];
    assert_eq!((&reader["line"], &*editor.watch(reader, "i")), (&json!(7), "2"));
    assert_eq!(
        editor.stack(&ids[1]),
        frames(&[("put (earlier)", 2), ("main (earlier)", 4), ("main", 7)])
    );

    editor.ask("continue", json!({ "threadId": ids[0] }));
    let ids = next(&mut editor, "uninitialized", &["thread (9, 0, 0)"]);
    let user = &editor.frames(&ids[0])[0];
    assert_eq!((&user["line"], &*editor.watch(user, "unset")), (&json!(9), "?"));

    editor.ask("continue", json!({ "threadId": ids[0] }));
    let ids = next(&mut editor, "race", &["thread (14, 0, 0)", "thread (5, 0, 0)"]);
    assert_eq!(editor.stack(&ids[0]), frames(&[("main", 9)]));
    assert_eq!(editor.stack(&ids[1]), frames(&[("main (earlier)", 9)]));
    assert_has(&finish(editor, 1), "error: data race on `Out[5]`");
}

#[test]
fn a_thread_sees_what_earlier_groups_and_passes_have_left() {
    let job = "version = 1
        source = '''
        RWStructuredBuffer<uint> Count;
        [numthreads(2, 1, 1)] void main() {
            uint ticket;
            InterlockedAdd(Count[0], 1, ticket);
            Count[1 + ticket] = ticket;
        }'''
        resources.Count = { size = 401 }
        [[pass]]
        dispatch = 100
        repeat = 2";
    let folder = Folder::with(&[("a.toml", job)]);
    for (flags, tickets) in [("", &["199", "399"][..]), ("--pass main:2", &["399"])] {
        let mut editor = Editor::launch(&folder, "a.toml", flags, json!({ "thread": [199] }));
        set_breakpoints(&mut editor, &folder, "a.toml", json!([{ "line": 7 }]));
        editor.ask("configurationDone", Value::Null);
        for ticket in tickets {
            let thread = editor.event("stopped")["threadId"].take();
            let frame = &editor.frames(&thread)[0];
            assert_eq!(editor.watch(frame, "ticket"), *ticket);
            editor.ask("continue", json!({ "threadId": thread }));
        }
        assert_eq!(editor.event("exited")["exitCode"], 0);
    }
}

#[test]
fn bytecode_steps_through_its_listing() {
    let folder = Folder::with(&[]);
    folder.write("a.cso", std::fs::read(repository().join("tests/bytecode/race.cso")).unwrap());
    let flags = "--dispatch 1 --new Out=4 --set step=5";
    let mut editor =
        Editor::launch(&folder, "a.cso", flags, json!({ "thread": [3], "stopOnEntry": true }));
    editor.ask("configurationDone", Value::Null);
    let thread = editor.event("stopped")["threadId"].take();
    let source = editor.frames(&thread)[0]["source"].take();
    let listing = editor.ask("source", json!({ "sourceReference": source["sourceReference"] }));
    let listing: Vec<_> = listing["content"].as_str().unwrap().lines().collect();
    let xor = 1 + listing.iter().position(|line| line.starts_with("xor")).unwrap();
    editor.ask("setBreakpoints", json!({ "source": source, "breakpoints": [{ "line": xor }] }));
    for (command, line, register) in [("continue", xor, "15"), ("next", xor + 1, "3")] {
        editor.ask(command, json!({ "threadId": thread }));
        editor.event("stopped");
        let frame = &editor.frames(&thread)[0];
        assert_eq!((&frame["line"], &*editor.watch(frame, "r0.x")), (&json!(line), register));
        assert_eq!(editor.watch(frame, "g0"), "{0, 5, 10, 15}");
    }
    finish(editor, 0);
}

#[test]
fn wrong_requests_get_errors_and_the_session_goes_on() {
    let (folder, flags) = (folder(), FLAGS.split_whitespace().collect::<Vec<_>>());
    folder.write("bad.hlsl", "[numthreads(1, 1, 1)] void main() { x; }");
    let mut editor = Editor::open(&folder);
    editor.ask("initialize", json!({ "adapterID": "groupshared" }));
    for (command, arguments, error) in [
        ("launch", json!({}), "`launch` needs a `program`"),
        (
            "launch",
            json!({ "program": "none.hlsl", "args": ["--dispatch", "1"] }),
            "cannot read none.hlsl",
        ),
        ("launch", json!({ "program": "bad.hlsl", "args": ["--dispatch", "1"] }), "bad.hlsl:1:37"),
        (
            "launch",
            json!({ "program": "shading.hlsl", "args": ["--fast"] }),
            "unexpected argument '--fast'",
        ),
        (
            "launch",
            json!({ "program": "shading.hlsl", "args": flags, "thread": [-1] }),
            "`thread` is an SV_",
        ),
        (
            "launch",
            json!({ "program": "shading.hlsl", "args": flags, "thread": [16, 0, 0] }),
            "thread (16, 0, 0) is outside the dispatch of `main`, which has 16x1x1 threads",
        ),
        ("next", json!({ "threadId": 1 }), "the shader is not stopped"),
        ("setBreakpoints", json!({ "lines": 3 }), "wrong arguments for `setBreakpoints`"),
        ("goto", json!({}), "`goto` is not supported"),
    ] {
        assert_has(&editor.try_ask(command, arguments).unwrap_err(), error);
    }
    editor.ask("launch", json!({ "program": "shading.hlsl", "args": flags, "stopOnEntry": true }));
    editor.ask("configurationDone", Value::Null);
    editor.event("stopped");
    for (command, key) in
        [("stackTrace", "threadId"), ("scopes", "frameId"), ("variables", "variablesReference")]
    {
        assert_has(&editor.try_ask(command, json!({ key: 77 })).unwrap_err(), "there is no ");
    }
    finish(editor, 0);
}

#[test]
fn a_broken_message_ends_it_with_an_error() {
    for (message, error) in [
        ("hello\r\n", "expected `Content-Length: N`, found `hello`"),
        ("Content-Length: 99999999999999\r\n\r\n", "expected a length up to"),
        ("Content-Length: 4\r\n\r\n{]{]", "it is no request"),
        ("Content-Length: 40\r\n\r\n{}", "it ends after 2 of its 40 bytes"),
    ] {
        let mut editor = Editor::open(&Folder::with(&[]));
        editor.write(message);
        let (status, errors) = editor.leave();
        assert_eq!(status, Some(1));
        assert_has(&errors, error);
    }
}

#[test]
fn an_endless_loop_can_be_paused_and_ends_with_the_editor() {
    let body =
        "uint rounds = 0;\nwhile (id.x == 1 && Out[0] == 0) rounds++;\nOut[id.x + 1] = rounds;";
    let folder = Folder::with_shader("RWStructuredBuffer<uint> Out;", body);
    // The group that never ends is the one that is stepped, and then one that is not.
    for thread in [1, 0] {
        let more = json!({ "thread": [thread], "stopOnEntry": true });
        let mut editor = Editor::launch(&folder, "a.hlsl", "--dispatch 2 --new Out=3", more);
        editor.ask("configurationDone", Value::Null);
        let id = editor.event("stopped")["threadId"].take();
        editor.ask("continue", json!({ "threadId": id }));
        if thread == 1 {
            editor.ask("pause", json!({ "threadId": id }));
            assert_eq!(editor.event("stopped")["reason"], "pause");
            assert_eq!(editor.stack(&id), [("main".into(), 4)]);
            editor.ask("continue", json!({ "threadId": id }));
        }
        let (status, errors) = editor.leave();
        assert_eq!(status, Some(1));
        assert_has(&errors, "the editor went away");
    }
}
