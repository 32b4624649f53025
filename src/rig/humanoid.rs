//! A humanoid's bones and facing, found from names and the skeleton's shape.
