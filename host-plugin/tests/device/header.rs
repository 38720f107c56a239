//! `<offload/host_kernel.h>` with each compiler and language.

use crate::support::*;
use googletest::prelude::*;
use offload::{LaunchConfig, RawBytes};
use offload_test_support::run_for_output;

fn rigs() -> impl Iterator<Item = Rig> {
    [
        "gcc -std=c11 -pedantic -march=native",
        "gcc -O0",
        "g++ -x c++ -O3",
        "clang-22 -march=native",
        "clang++-22 -x c++",
    ]
    .into_iter()
    .map(|compiler| Rig::built_by(compiler, "groups.c"))
}

fn positions([width, height, depth]: [u32; 3]) -> impl Iterator<Item = [u32; 3]> {
    (0..width * height * depth)
        .map(move |at| [at % width, at / width % height, at / width / height])
}

#[test]
fn every_work_item_has_its_ids_before_and_after_barriers() {
    let shapes = [
        ([3, 2, 5], [5, 3, 2]),
        ([1, 1, 2], [1, 1, 1024]),
        ([7, 1, 1], [1, 1, 1]),
    ];
    for rig in rigs() {
        for (groups, size) in shapes {
            let items = |group| positions(size).map(move |item| [item, group]);
            let expected: Vec<_> = positions(groups).flat_map(items).collect();
            for barriers in [0u32, 2] {
                let out = rig.device.buffer::<[[u32; 3]; 2]>(expected.len()).unwrap();
                rig.run("ids", LaunchConfig::new(groups, size), &[&out, &barriers])
                    .unwrap();
                assert_that!(out.to_vec().unwrap(), eq(&expected));
            }
        }
    }
}

#[test]
fn arguments_keep_their_sizes_and_values() {
    for rig in rigs() {
        let sizes = |name| {
            rig.program
                .kernel(name)
                .unwrap()
                .argument_sizes()
                .map(Vec::from)
        };
        assert_that!(sizes("nothing"), some(is_empty()));
        assert_that!(sizes("mixed"), some(eq(&[1, 16, 2, 64, 4, 8])));
        assert_that!(sizes("pointers"), some(eq(&[8; 5])));
        let pair = [20u64.to_ne_bytes(), 300f64.to_ne_bytes()].concat();
        let out = rig.device.buffer::<f64>(1).unwrap();
        let values: Values = &[
            &1u8,
            &RawBytes(&pair),
            &4000i16,
            &[50_000u32; 16],
            &0.5f32,
            &out,
        ];
        rig.run("mixed", single(), values).unwrap();
        assert_that!(out.to_vec().unwrap(), eq(&[54_321.5]));
    }
}

#[test]
fn static_shared_memory_is_private_to_a_group() {
    let values: Vec<u32> = (0..40 * 1024).collect();
    let expected: Vec<u32> = values
        .chunks(1024)
        .map(|group| group.iter().sum())
        .collect();
    for rig in rigs() {
        let input = rig.device.buffer_from(&values).unwrap();
        let sums = rig.device.buffer::<u32>(40).unwrap();
        rig.run("reduce", shape(40, 1024), &[&input, &sums])
            .unwrap();
        assert_that!(sums.to_vec().unwrap(), eq(&expected));
    }
}

#[test]
fn dynamic_shared_memory_reaches_the_limit() {
    let values: Vec<u32> = (0..700).collect();
    let reversed: Vec<u32> = values
        .chunks(100)
        .flat_map(|group| group.iter().rev())
        .copied()
        .collect();
    for rig in rigs() {
        for size in [400, rig.device.info().shared_memory_size.unwrap() as usize] {
            let buffer = rig.device.buffer_from(&values).unwrap();
            let config = shape(7, 100).with_dynamic_shared(size);
            rig.run("reverse", config, &[&buffer, &(size as u32 / 4)])
                .unwrap();
            assert_that!(buffer.to_vec().unwrap(), eq(&reversed));
        }
    }
}

#[test]
fn barriers_do_not_wait_for_work_items_that_exit() {
    for rig in rigs() {
        for size in [1, 2, 64] {
            let expected: Vec<u32> = (0..3 * size).map(|at| at % size % 2 * size / 2).collect();
            let out = rig.device.buffer_from(&vec![0u32; expected.len()]).unwrap();
            rig.run("survivors", shape(3, size), &[&out]).unwrap();
            assert_that!(out.to_vec().unwrap(), eq(&expected));
        }
    }
}

#[test]
fn work_items_of_a_group_can_wait_for_each_other() {
    for rig in rigs() {
        let baton = Word::default();
        rig.run("relay", shape(1, 16), &[&baton.address()]).unwrap();
        assert_that!(baton.get(), eq(16));
    }
}

#[test]
fn grid_barriers_order_all_groups() {
    for rig in rigs() {
        for (groups, size) in [(1, 8), (2, 1), (5, 33)] {
            let mut values: Vec<u32> = (0..groups * size).collect();
            let buffer = rig.device.buffer_from(&values).unwrap();
            rig.run(
                "rotate",
                shape(groups, size).cooperative(),
                &[&buffer, &13u32],
            )
            .unwrap();
            values.rotate_left((13 % groups * size) as usize);
            assert_that!(buffer.to_vec().unwrap(), eq(&values));
        }
    }
}

#[test]
#[cfg(target_arch = "x86_64")]
fn the_loop_over_work_items_is_vectorized() {
    for (compiler, remark) in [
        ("gcc -fopt-info-vec-optimized", "loop vectorized"),
        ("clang-22 -Rpass=loop-vectorize", "vectorized loop"),
    ] {
        for flags in ["-march=x86-64", "-march=x86-64-v4 -DGUARDED"] {
            let mut command = compiler_command(&format!("{compiler} {flags}"), "triad.c");
            let remarks = run_for_output(command.args(["-S", "-w", "-o", "-"])).stderr;
            assert_that!(
                String::from_utf8_lossy(&remarks),
                contains_substring(remark),
                "{command:?}"
            );
        }
    }
}
