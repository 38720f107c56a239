//! Face 23 as a static library. It is a package of its own because cargo does not optimize across
//! crates in one that is also an rlib.

use offload_face_23 as _;
