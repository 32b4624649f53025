//! glTF and OBJ, in and out.
