//! `olxMemcpy2D` and `olxMemcpy3D`.

use super::support::{assert_same, for_each_direction, noise, partners};
use crate::prelude::*;

pub const CASES: &[Case] = &[
    Case::per_device("pitched.directions", &[], directions),
    Case::per_platform("pitched.refusals", &[], refusals),
];

/// Width, height and depth, then the row and slice pitch of the destination and the source.
type Shape = ([usize; 3], [usize; 2], [usize; 2]);

const SHAPES: [Shape; 6] = [
    ([13, 7, 1], [32, 224], [13, 91]),
    ([64, 5, 1], [64, 320], [256, 1280]),
    ([16, 4, 3], [16, 64], [16, 64]),
    ([5, 3, 4], [8, 32], [7, 35]),
    // Slices that are not a whole number of rows apart.
    ([9, 2, 3], [11, 29], [10, 23]),
    ([1, 1, 5], [1, 3], [4, 4]),
];

fn describe(
    to: &Buffer<u8>,
    from: &Buffer<u8>,
    ([width, height, depth], out, into): Shape,
) -> olx_memcpy_3d_t {
    olx_memcpy_3d_t {
        StructSize: size_of::<olx_memcpy_3d_t>(),
        DstPtr: to.at(1),
        DstDevice: to.side(),
        DstRowPitch: out[0],
        DstSlicePitch: out[1],
        SrcPtr: from.at(1),
        SrcDevice: from.side(),
        SrcRowPitch: into[0],
        SrcSlicePitch: into[1],
        Width: width,
        Height: height,
        Depth: depth,
    }
}

fn as_2d(queue: ol_queue_handle_t, copy: &olx_memcpy_3d_t) -> Status {
    let c = copy;
    ol!(olxMemcpy2D(
        queue,
        c.DstPtr,
        c.DstRowPitch,
        c.DstDevice,
        c.SrcPtr,
        c.SrcRowPitch,
        c.SrcDevice,
        c.Width,
        c.Height
    ))
}

fn check(queue: Option<&Queue>, to: (Device, Kind), from: (Device, Kind), shape: Shape) {
    let ([width, height, depth], to_pitch, from_pitch) = shape;
    let start = |[row_pitch, slice_pitch]: [usize; 2], row, slice| {
        1 + row * row_pitch + slice * slice_pitch
    };
    // Each buffer ends with its last row, not with a whole pitch.
    let end = |pitch| start(pitch, height - 1, depth - 1) + width;
    let (source, mut expected) = (noise(end(from_pitch), 1), noise(end(to_pitch), 2));
    let (to, from) = (to.0.upload(to.1, &expected), from.0.upload(from.1, &source));
    for (row, slice) in (0..height).flat_map(|row| (0..depth).map(move |slice| (row, slice))) {
        expected[start(to_pitch, row, slice)..][..width]
            .copy_from_slice(&source[start(from_pitch, row, slice)..][..width]);
    }

    let what = format!("{shape:?} from {:?} to {:?}", from.kind, to.kind);
    let gate = queue.filter(|_| width % 2 == 1).map(Queue::block);
    let (handle, copy) = (
        queue.map_or(null_mut(), |queue| queue.handle),
        describe(&to, &from, shape),
    );
    let status = if depth == 1 {
        as_2d(handle, &copy)
    } else {
        ol!(olxMemcpy3D(handle, &copy))
    };
    assert_that!(status, succeeds(), "{what}");
    drop(gate);
    queue.inspect(|queue| queue.sync());
    assert_same(&to.read(), &expected, &what);
}

fn directions(device: Device) {
    for_each_direction(device, |queue, to, from| {
        for shape in SHAPES {
            check(Some(queue), (device, to), (device, from), shape);
        }
        check(None, (device, to), (device, from), SHAPES[3]);
    });
    let queue = device.queue();
    let rows = scaled(700, 10);
    let large = (
        [5000, rows, 2],
        [5120, 5120 * rows],
        [5001, 5001 * rows + 3],
    );
    let others = partners(device)
        .into_iter()
        .map(|other| (other, Kind::Device));
    for other in others.chain([(device, Kind::Pageable)]) {
        for shape in [SHAPES[0], SHAPES[4], large] {
            check(Some(&queue), other, (device, Kind::Device), shape);
            check(Some(&queue), (device, Kind::Device), other, shape);
        }
    }
}

fn refusals(device: Device) {
    let queue = device.queue();
    let [to, from] = [0u8, 1].map(|value| device.upload(Kind::Device, &[value; 1000]));
    let copy = |shape| ol!(olxMemcpy3D(queue.handle, &describe(&to, &from, shape)));
    for extent in [[0, 2, 2], [4, 0, 2], [4, 2, 0]] {
        assert_that!(copy((extent, [8, 16], [8, 16])), succeeds());
    }
    let bad_pitches = [
        ([33, 2, 1], [32, 64], [40, 80]),
        ([33, 2, 1], [40, 80], [32, 64]),
        ([8, 4, 2], [8, 31], [8, 32]),
    ];
    for shape in bad_pitches {
        assert_that!(copy(shape), fails_with(OL_ERRC_INVALID_VALUE), "{shape:?}");
    }
    let huge = usize::MAX / 2 + 1;
    let overruns = [
        ([100, 10, 1], [100, 1000], [100, 1000]),
        ([10, 1, 2], [10, 10], [10, 990]),
        ([1, 3, 1], [huge, usize::MAX], [1, 3]),
        ([1, 1, 3], [1, 1], [1, huge]),
    ];
    for shape in overruns {
        assert_that!(
            copy(shape),
            any![
                fails_with(OL_ERRC_INVALID_SIZE),
                fails_with(OL_ERRC_INVALID_VALUE)
            ],
            "{shape:?}"
        );
    }
    assert_that!(
        as_2d(queue.handle, &describe(&to, &from, overruns[0])),
        fails_with(OL_ERRC_INVALID_SIZE)
    );
    let short = olx_memcpy_3d_t {
        StructSize: 8,
        ..describe(&to, &from, SHAPES[0])
    };
    assert_that!(
        ol!(olxMemcpy3D(queue.handle, &short)),
        fails_with(OL_ERRC_INVALID_SIZE)
    );
    queue.sync();
    assert_same(&to.read(), &[0; 1000], "a block that refused copies");
}
