//! Taking a garment from the body that it was made for to one of another topology, rig and build.

use muslin::fit::carry;
use muslin::glam::Vec3;
use muslin::outfit::{Body, Model, Piece};
use muslin::pose;

use crate::retarget::figure::{Figure, Names, PLAIN};

fn at_rest(body: &Body, model: Model) -> Vec<Vec3> {
    let piece = Piece::new(body, model).unwrap();
    piece.meshes().iter().flat_map(|mesh| pose::vertices(mesh, body.skeleton().rest())).collect()
}

fn mean_distance(one: &[Vec3], other: &[Vec3]) -> f32 {
    assert_eq!(one.len(), other.len());
    one.iter().zip(other).map(|(one, other)| one.distance(*other)).sum::<f32>() / one.len() as f32
}

/// The same body, with a third of its triangles.
fn decimated(body: &Body) -> Body {
    let mut model = Model::clone(body.model());
    for mesh in &mut model.meshes {
        let positions = Vec::from_iter(mesh.positions.iter().map(Vec3::to_array));
        let indices = mesh.triangles.as_flattened();
        let options = meshopt::SimplifyOptions::LockBorder;
        let kept =
            meshopt::simplify_decoder(indices, &positions, indices.len() / 3, 1.0, options, None);
        mesh.triangles = kept.as_chunks().0.to_vec();
    }
    let thinned = Body::new(model).unwrap();
    assert!(2 * thinned.surface().triangles().len() < body.surface().triangles().len());
    thinned
}

fn without_uvs(body: &Body) -> Body {
    let mut model = Model::clone(body.model());
    model.meshes.iter_mut().for_each(|mesh| mesh.uvs.clear());
    Body::new(model).unwrap()
}

#[test]
fn sleeves_and_legs_land_where_the_new_rig_s_own_would_be() {
    let is_covered = |key: &str| ["upperarm_l", "lowerarm_l", "thigh_r", "calf_r"].contains(&key);
    let other =
        Figure { names: Names::Unreal, droop: 45.0, shin_length: 0.3, spine_bones: 5, ..PLAIN };
    let [old, new] = [PLAIN, other].map(|figure| Body::new(figure.body()).unwrap());
    let suit = Piece::new(&old, PLAIN.tubes("suit", 0.01, is_covered)).unwrap();
    let carried = at_rest(&new, carry(&old, &new, &suit).unwrap());
    let miss = mean_distance(&carried, &at_rest(&new, other.tubes("suit", 0.01, is_covered)));
    assert!(miss < 0.005, "it is {miss} m off");
}

#[test]
fn a_shirt_lands_on_a_decimated_body_as_it_does_on_one_of_the_same_topology() {
    let [human, dwarf] = ["human", "dwarf"].map(|name| muslin::demo::body(name).unwrap());
    let recipe = muslin::kit::Recipe::built_in("shirt").unwrap();
    let grown = muslin::kit::Tailor::new(&human).unwrap().grow(&recipe, &[]).unwrap();
    let shirt = Piece::new(&human, grown).unwrap();
    let [by_topology, by_shape] = [&dwarf, &without_uvs(&decimated(&dwarf))]
        .map(|body| at_rest(body, carry(&human, body, &shirt).unwrap()));
    let miss = mean_distance(&by_topology, &by_shape);
    assert!(miss < 0.015, "it is {miss} m off");
}

mod corpus {
    use super::*;
    use crate::fit::corpus::on_makehuman;

    #[test]
    #[ignore = "needs the corpus"]
    fn the_woman_s_jeans_land_on_a_decimated_man_where_their_author_has_them() {
        let [hers, his] = ["woman", "strong_man"].map(|body| on_makehuman(body, "jeans"));
        let man = decimated(his.body());
        let carried = at_rest(&man, carry(hers.body(), &man, &hers.pieces()[0]).unwrap());
        let miss = mean_distance(&carried, &at_rest(&man, Model::clone(his.pieces()[0].model())));
        println!("the jeans are {:.1} mm off", 1000.0 * miss);
        let unmapped = without_uvs(&man);
        let by_shape = at_rest(&man, carry(hers.body(), &unmapped, &hers.pieces()[0]).unwrap());
        let slide = mean_distance(&by_shape, &carried);
        assert!(slide < 0.03, "shape alone puts them {slide} m from there");
        assert!(miss <= 0.008, "they are {miss} m off");
    }
}
