//! The host-memory device that `check` shares with `cpu`.

use groupshared_backend::{
    Backend, Command, Error, Region, Source, TextureDesc, TextureKind, TextureLayout,
};
use groupshared_ir::Format;

#[test]
fn a_loan_is_the_padded_memory_itself_and_holds_off_commands() {
    let device = groupshared_check::device();
    let desc =
        TextureDesc { kind: TextureKind::D2, size: [3, 2, 1], mips: 1, format: Format::R8Uint };
    let texture =
        &device.create_texture_with_layout(TextureLayout { desc, row_alignment: 4 }).unwrap();
    let region = Region { mip: 0, origin: [0; 3], size: desc.size };
    let mut loan = device.lend(texture).unwrap();
    assert_eq!(loan.as_ptr().addr() % 64, 0);
    loan.copy_from_slice(&[1, 2, 3, 99, 4, 5, 6, 99]);
    assert!(matches!(device.read(Source::Texture(texture, region)), Err(Error::Unavailable(_))));
    drop(loan);
    assert_eq!(
        device.read(Source::Texture(texture, region)).unwrap().wait().unwrap(),
        [1, 2, 3, 4, 5, 6]
    );
}

#[test]
fn threads_copy_in_opposite_directions_without_deadlock() {
    let device = &groupshared_check::device();
    let [a, b] = [(); 2].map(|()| device.create_buffer(60_000).unwrap());
    for buffer in [&a, &b] {
        device
            .submit(Command::FillBuffer { buffer, range: 0..60_000, pattern: &[1, 2, 3] })
            .unwrap();
    }
    std::thread::scope(|scope| {
        for (from, to) in [(&a, &b), (&b, &a), (&a, &a)] {
            let copy =
                move |_| device.submit(Command::CopyBuffer { from, range: 0..30, to, offset: 300 });
            scope.spawn(move || (0..2000).try_for_each(copy).unwrap());
        }
    });
    assert_eq!(
        device.read(Source::Buffer(&a, 0..60_000)).unwrap().wait().unwrap(),
        [1, 2, 3].repeat(20_000)
    );
}
