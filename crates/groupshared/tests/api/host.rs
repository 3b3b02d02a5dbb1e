//! What only the devices in host memory can do: be interrupted, show their memory, survive a fork.

use std::time::Duration;

use groupshared::{Device, DeviceKind, Error, Interrupt, Pass};

use crate::{ONE_GROUP, kernel, open};

fn host_devices() -> impl Iterator<Item = Device> {
    [DeviceKind::Check, DeviceKind::Cpu].into_iter().filter_map(open)
}

/// A pass that never ends unless its constant `step` is set to an odd number.
fn endless(device: &Device) -> Pass<'static> {
    let body = "uint i = Out[0]; [loop] do { i += step; } while (i % 2 == 0); Out[0] = i - 1;";
    kernel(device, "RWBuffer<uint> Out; uint step = 2;", body)
        .bind("Out", &device.buffer(&[0u32]).unwrap())
}

#[test]
fn an_interrupt_stops_its_thread_until_it_is_cleared() {
    for device in host_devices() {
        for timeout in [None, Some(Duration::from_secs(3600))] {
            device.set_timeout(timeout);
            let (pass, interrupt) = (endless(&device), Interrupt::of_this_thread());
            let finite = pass.clone().set("step", 1);
            std::thread::scope(|scope| {
                scope.spawn(|| {
                    std::thread::sleep(Duration::from_millis(20));
                    interrupt.raise();
                });
                assert!(matches!(pass.dispatch(ONE_GROUP), Err(Error::Interrupted)));
                scope.spawn(|| finite.dispatch(ONE_GROUP).unwrap());
            });
            assert!(matches!(finite.dispatch(ONE_GROUP), Err(Error::Interrupted)));
            assert!(interrupt.clear());
            finite.dispatch(ONE_GROUP).unwrap();
        }
    }
}

#[test]
fn an_interrupt_ends_the_wait_for_another_thread() {
    for device in host_devices() {
        let (pass, (sender, receiver)) = (endless(&device), std::sync::mpsc::channel());
        std::thread::scope(|scope| {
            scope.spawn(|| {
                sender.send(Interrupt::of_this_thread()).unwrap();
                assert!(matches!(pass.dispatch(ONE_GROUP), Err(Error::Interrupted)));
            });
            let own = Interrupt::of_this_thread();
            own.raise();
            // Until the other dispatch has started, there is nothing to wait for.
            while device.wait().is_ok() {
                std::thread::yield_now();
            }
            own.clear();
            receiver.recv().unwrap().raise();
        });
    }
}

#[test]
fn host_bytes_are_what_kernels_use() {
    for device in host_devices() {
        let view = device.buffer(&[1u32, 2, 3, 4]).unwrap().slice(2..).unwrap();
        let bytes = view.host_bytes().unwrap();
        assert_eq!(bytes.len(), 8);
        let words = bytes.cast::<[u32; 2]>();
        // SAFETY: the view lives, and no command is running.
        unsafe { words.write([30, 40]) };
        let double = kernel(&device, "RWBuffer<uint> Values;", "Values[id.x] *= 2;");
        double.bind("Values", &view).dispatch([2, 1, 1]).unwrap();
        // SAFETY: as above.
        assert_eq!(unsafe { words.read() }, [60, 80]);
    }
}

#[test]
#[cfg(all(target_os = "linux", feature = "cpu"))]
fn a_forked_child_dispatches_without_the_threads_of_its_parent() {
    use groupshared::DeviceOptions;
    let options = DeviceOptions::new(DeviceKind::Cpu).threads(3).timeout(Duration::from_millis(50));
    let (device, groups) = (options.open().unwrap(), [64, 1, 1]);
    let pass = endless(&device);
    let times_out = |pass: &Pass| matches!(pass.dispatch(groups), Err(Error::Timeout(_)));
    assert!(times_out(&pass));
    // SAFETY: the child uses only this test's device, and glibc mends its allocator at a fork.
    let child = unsafe { libc::fork() };
    if child == 0 {
        // SAFETY: this only asks for a signal, which ends a child that hangs.
        unsafe { libc::alarm(60) };
        let works = times_out(&pass);
        drop((pass, device));
        // SAFETY: this ends the child without returning into the test harness.
        unsafe { libc::_exit((!works).into()) };
    }
    let mut status = -1;
    // SAFETY: `status` is there to be written.
    assert_eq!((unsafe { libc::waitpid(child, &mut status, 0) }, status), (child, 0));
    assert!(times_out(&pass));
}
