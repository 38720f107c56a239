//! The processors that the plugin knows.

/// The resources of one compute unit, counted for its native wave size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnitShape {
    /// The native wave size.
    pub lanes: u32,
    /// SIMDs in the unit.
    pub simds: u32,
    /// Waves that a SIMD holds.
    pub wave_slots: u32,
    /// Vector registers of a SIMD's lane.
    pub vector_registers: u32,
    /// They are allocated in multiples of this.
    pub vector_granule: u32,
    /// Scalar registers of a SIMD, where they can run out.
    pub scalar_registers: Option<u32>,
    /// Bytes of shared memory (LDS).
    pub shared_size: u32,
    /// They are allocated in multiples of this.
    pub shared_granule: u32,
}

// LLVM counts 10 slots here and HIP 8; the lower figure is safe.
const GFX9: UnitShape = UnitShape {
    lanes: 64,
    simds: 4,
    wave_slots: 8,
    vector_registers: 256,
    vector_granule: 4,
    scalar_registers: Some(800),
    shared_size: 64 << 10,
    shared_granule: 512,
};
const GFX90A: UnitShape = UnitShape {
    vector_registers: 512,
    vector_granule: 8,
    ..GFX9
};
const GFX950: UnitShape = UnitShape {
    shared_size: 160 << 10,
    shared_granule: 1280,
    ..GFX90A
};
const GFX10: UnitShape = UnitShape {
    lanes: 32,
    simds: 2,
    wave_slots: 16,
    vector_registers: 1024,
    vector_granule: 16,
    scalar_registers: None,
    shared_size: 64 << 10,
    shared_granule: 1024,
};
const GFX1100: UnitShape = UnitShape {
    vector_registers: 1536,
    vector_granule: 24,
    ..GFX10
};

/// A processor, or a generic target that stands for several.
#[derive(Clone, Copy, Debug)]
pub struct Processor {
    /// Such as `gfx942`.
    pub name: &'static str,
    /// Its number in the low byte of `e_flags`.
    pub number: u8,
    /// The generic target whose code it runs too.
    pub generic: Option<&'static str>,
    /// Its compute unit, where known. For a generic target, the smallest of its members'.
    pub shape: Option<UnitShape>,
}

type Member = (&'static str, u8, Option<UnitShape>);

/// The members of each generic target.
#[rustfmt::skip]
const FAMILIES: &[(Option<&str>, &[Member])] = &[
    (None, &[
        ("gfx908", 0x30, Some(GFX9)), ("gfx90a", 0x3f, Some(GFX90A)),
        ("gfx1250", 0x49, None), ("gfx1251", 0x5a, None),
        ("gfx9-generic", 0x51, Some(GFX9)), ("gfx9-4-generic", 0x5f, Some(GFX90A)),
        ("gfx10-1-generic", 0x52, Some(GFX10)), ("gfx10-3-generic", 0x53, Some(GFX10)),
        ("gfx11-generic", 0x54, Some(GFX10)), ("gfx12-generic", 0x59, Some(GFX1100)),
    ]),
    (Some("gfx9-generic"), &[
        ("gfx900", 0x2c, Some(GFX9)), ("gfx902", 0x2d, Some(GFX9)), ("gfx904", 0x2e, Some(GFX9)),
        ("gfx906", 0x2f, Some(GFX9)), ("gfx909", 0x31, Some(GFX9)), ("gfx90c", 0x32, Some(GFX9)),
    ]),
    (Some("gfx9-4-generic"), &[("gfx942", 0x4c, Some(GFX90A)), ("gfx950", 0x4f, Some(GFX950))]),
    (Some("gfx10-1-generic"), &[
        ("gfx1010", 0x33, Some(GFX10)), ("gfx1011", 0x34, Some(GFX10)),
        ("gfx1012", 0x35, Some(GFX10)), ("gfx1013", 0x42, Some(GFX10)),
    ]),
    (Some("gfx10-3-generic"), &[
        ("gfx1030", 0x36, Some(GFX10)), ("gfx1031", 0x37, Some(GFX10)),
        ("gfx1032", 0x38, Some(GFX10)), ("gfx1033", 0x39, Some(GFX10)),
        ("gfx1034", 0x3e, Some(GFX10)), ("gfx1035", 0x3d, Some(GFX10)),
        ("gfx1036", 0x45, Some(GFX10)),
    ]),
    (Some("gfx11-generic"), &[
        ("gfx1100", 0x41, Some(GFX1100)), ("gfx1101", 0x46, Some(GFX1100)),
        ("gfx1102", 0x47, Some(GFX10)), ("gfx1103", 0x44, Some(GFX10)),
        ("gfx1150", 0x43, Some(GFX10)), ("gfx1151", 0x4a, Some(GFX1100)),
        ("gfx1152", 0x55, Some(GFX10)), ("gfx1153", 0x58, Some(GFX10)),
    ]),
    (Some("gfx12-generic"), &[("gfx1200", 0x48, Some(GFX1100)), ("gfx1201", 0x4e, Some(GFX1100))]),
];

impl Processor {
    /// Every processor and generic target that is known.
    pub fn all() -> impl Iterator<Item = Self> {
        FAMILIES.iter().flat_map(|&(generic, members)| {
            members.iter().map(move |&(name, number, shape)| Self {
                name,
                number,
                generic,
                shape,
            })
        })
    }

    /// The processor of that name.
    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|processor| processor.name == name)
    }
}
