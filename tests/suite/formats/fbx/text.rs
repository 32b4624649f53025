//! Writes small ASCII FBX files, as a modelling program would.

use std::fmt::Display;

use base64::Engine;
use muslin::glam::{Affine3A, Mat4, Quat, Vec3};
use muslin::outfit::Model;

use crate::shapes::Shape;

const TICKS_PER_SECOND: f64 = 46_186_158_000.0;

/// The number that an object is connected by. The scene's root is 0.
pub type Id = usize;

/// A file's axes and unit.
#[derive(Debug, Clone, Copy)]
pub struct Space {
    pub is_z_up: bool,
    pub centimetres: f32,
}

impl Space {
    pub const METRES: Self = Self { is_z_up: false, centimetres: 100.0 };
    pub const MAYA: Self = Self { is_z_up: false, centimetres: 1.0 };
    pub const MAX: Self = Self { is_z_up: true, centimetres: 2.54 };

    /// A vector in metres with Y up, as the file has it.
    fn written(self, vector: Vec3) -> Vec3 {
        let degrees: f32 = if self.is_z_up { 90.0 } else { 0.0 };
        Quat::from_rotation_x(degrees.to_radians()) * vector * 100.0 / self.centimetres
    }
}

pub struct Fbx {
    space: Space,
    objects: Vec<String>,
    connections: Vec<String>,
}

/// The objects that a rigged model was written as.
pub struct Rigged {
    pub bones: Vec<Id>,
    pub node: Id,
    pub geometry: Id,
}

fn array(name: &str, values: impl IntoIterator<Item = impl Display>) -> String {
    let values: Vec<String> = values.into_iter().map(|value| value.to_string()).collect();
    format!("{name}: *{} {{\na: {}\n}}\n", values.len(), values.join(","))
}

fn properties(lines: &str) -> String {
    format!("Properties70: {{\n{lines}\n}}\n")
}

fn vector_property(name: &str, Vec3 { x, y, z }: Vec3) -> String {
    format!("P: \"{name}\", \"{name}\", \"\", \"A\",{x},{y},{z}\n")
}

impl Fbx {
    pub fn new(space: Space) -> Self {
        Self { space, objects: Vec::new(), connections: Vec::new() }
    }

    pub fn object(&mut self, class: &str, name: &str, kind: &str, contents: &str) -> Id {
        let id = self.objects.len() + 1;
        self.objects
            .push(format!("{class}: {id}, \"{class}::{name}\", \"{kind}\" {{\n{contents}}}"));
        id
    }

    pub fn connect(&mut self, child: Id, parent: Id) {
        self.connections.push(format!("C: \"OO\",{child},{parent}"));
    }

    fn connect_to_property(&mut self, child: Id, parent: Id, property: &str) {
        self.connections.push(format!("C: \"OP\",{child},{parent}, \"{property}\""));
    }

    /// A node at an offset from its parent, in metres.
    pub fn node(&mut self, name: &str, kind: &str, parent: Id, offset: Vec3) -> Id {
        let place = properties(&vector_property("Lcl Translation", self.space.written(offset)));
        let node = self.object("Model", name, kind, &place);
        self.connect(node, parent);
        if kind != "Mesh" {
            let attribute = self.object("NodeAttribute", name, kind, "");
            self.connect(attribute, node);
        }
        node
    }

    /// Gives a node a shape, and returns its geometry.
    pub fn geometry(&mut self, node: Id, shape: &Shape) -> Id {
        let points = shape.points.iter().flat_map(|&point| self.space.written(point).to_array());
        // The last corner of each polygon is stored as its complement.
        let corners = shape.triangles.iter().flat_map(|&[a, b, c]| [a as i32, b as i32, !c as i32]);
        let contents = array("Vertices", points) + &array("PolygonVertexIndex", corners);
        let geometry = self.object("Geometry", "", "Mesh", &contents);
        self.connect(geometry, node);
        geometry
    }

    /// A model of one skinned mesh, whose bones keep the world's axes.
    pub fn rigged(&mut self, model: &Model, skinning: &str) -> Rigged {
        let mut bones: Vec<Id> = Vec::new();
        for bone in model.skeleton.bones() {
            let parent = bone.parent.map_or(0, |parent| bones[parent]);
            bones.push(self.node(&bone.name, "LimbNode", parent, bone.rest.translation));
        }
        let mesh = &model.meshes[0];
        let node = self.node(&mesh.name, "Mesh", 0, Vec3::ZERO);
        let shape = Shape { points: mesh.positions.clone(), triangles: mesh.triangles.clone() };
        let geometry = self.geometry(node, &shape);
        let skin = self.object("Deformer", "", "Skin", &format!("SkinningType: \"{skinning}\"\n"));
        self.connect(skin, geometry);
        for (index, joint) in mesh.skin.joints.iter().enumerate() {
            let weights = mesh.skin.weights.iter().map(|weights| {
                weights.iter().find(|&(own, _)| own == index).map_or(0.0, |(_, weight)| weight)
            });
            let at = self.space.written(model.skeleton.rest().position(joint.bone));
            let matrix = |at: Vec3| Mat4::from(Affine3A::from_translation(at)).to_cols_array();
            let contents = [
                array("Indexes", 0..mesh.positions.len()),
                array("Weights", weights),
                array("Transform", matrix(-at)),
                array("TransformLink", matrix(at)),
            ];
            let cluster = self.object("Deformer", "", "Cluster", &contents.concat());
            self.connect(cluster, skin);
            self.connect(bones[joint.bone], cluster);
        }
        Rigged { bones, node, geometry }
    }

    /// Leaves a node turned about Z, as if the file had been saved in some frame of a clip.
    pub fn leave_turned(&mut self, node: Id, degrees: f32) {
        let turn = vector_property("Lcl Rotation", Vec3::Z * degrees);
        let opening = "Properties70: {\n";
        self.objects[node - 1] =
            self.objects[node - 1].replace(opening, &format!("{opening}{turn}"));
    }

    /// Adds a take, and returns its layer.
    pub fn take(&mut self, name: &str, seconds: f64) -> Id {
        let end = (seconds * TICKS_PER_SECOND) as i64;
        let range = format!(
            "P: \"LocalStart\", \"KTime\", \"Time\", \"\",0\n\
             P: \"LocalStop\", \"KTime\", \"Time\", \"\",{end}"
        );
        let stack = self.object("AnimationStack", name, "", &properties(&range));
        let layer = self.object("AnimationLayer", "BaseLayer", "", "");
        self.connect(layer, stack);
        layer
    }

    /// Takes one channel of an object's property evenly from 0 to `value`.
    pub fn key(
        &mut self,
        layer: Id,
        object: Id,
        [property, channel]: [&str; 2],
        seconds: f64,
        value: f32,
    ) {
        const LINEAR: u32 = 4;
        let contents = [
            array("KeyTime", [0, (seconds * TICKS_PER_SECOND) as i64]),
            array("KeyValueFloat", [0.0, value]),
            array("KeyAttrFlags", [LINEAR]),
            array("KeyAttrDataFloat", [0; 4]),
            array("KeyAttrRefCount", [2]),
        ];
        let curve = self.object("AnimationCurve", "", "", &contents.concat());
        let curves = self.object("AnimationCurveNode", "", "", "");
        self.connect(curves, layer);
        self.connect_to_property(curves, object, property);
        self.connect_to_property(curve, curves, &format!("d|{channel}"));
    }

    /// A take in which a bone turns about the axis that is Z in glTF.
    pub fn bend(&mut self, name: &str, bone: Id, seconds: f64, degrees: f32) {
        let layer = self.take(name, seconds);
        if self.space.is_z_up {
            self.key(layer, bone, ["Lcl Rotation", "Y"], seconds, -degrees);
        } else {
            self.key(layer, bone, ["Lcl Rotation", "Z"], seconds, degrees);
        }
    }

    /// A blend shape channel that moves the first point to each offset at its percentage.
    pub fn blend_shape(&mut self, geometry: Id, name: &str, shapes: &[(f32, Vec3)]) -> Id {
        let deformer = self.object("Deformer", "shapes", "BlendShape", "");
        self.connect(deformer, geometry);
        let full_weights = array("FullWeights", shapes.iter().map(|(percent, _)| percent));
        let contents =
            properties("P: \"DeformPercent\", \"Number\", \"\", \"A\",0") + &full_weights;
        let channel =
            self.object("Deformer", &format!("shapes.{name}"), "BlendShapeChannel", &contents);
        self.connect(channel, deformer);
        for &(_, offset) in shapes {
            let offset = self.space.written(offset).to_array();
            let contents = array("Indexes", [0]) + &array("Vertices", offset);
            let shape = self.object("Geometry", name, "Shape", &contents);
            self.connect(shape, channel);
        }
        channel
    }

    /// Gives a node a material with a colour map, which is in the file if there are `bytes`.
    pub fn texture(&mut self, node: Id, path: &str, bytes: Option<&[u8]>) {
        let material = self.object("Material", "wool", "", "ShadingModel: \"phong\"\n");
        self.connect(material, node);
        let names = format!("FileName: \"{path}\"\nRelativeFilename: \"{path}\"\n");
        let texture = self.object("Texture", "colour", "", &names);
        self.connect_to_property(texture, material, "DiffuseColor");
        if let Some(bytes) = bytes {
            let encoded = base64::engine::general_purpose::STANDARD.encode(bytes);
            let video = self.object(
                "Video",
                "colour",
                "Clip",
                &format!("{names}Content: , \"{encoded}\"\n"),
            );
            self.connect(video, texture);
        }
    }

    pub fn text(&self) -> String {
        let axes = if self.space.is_z_up { [2, 1, 1, -1] } else { [1, 1, 2, 1] };
        let names =
            ["UpAxis", "UpAxisSign", "FrontAxis", "FrontAxisSign", "CoordAxis", "CoordAxisSign"];
        let mut settings: Vec<String> = (names.iter().zip(axes.iter().chain(&[0, 1])))
            .map(|(name, value)| format!("P: \"{name}\", \"int\", \"Integer\", \"\",{value}"))
            .collect();
        let unit = self.space.centimetres;
        settings.push(format!("P: \"UnitScaleFactor\", \"double\", \"Number\", \"\",{unit}"));
        format!(
            "; FBX 7.4.0 project file\nFBXHeaderExtension: {{\nFBXVersion: 7400\n}}\n\
             GlobalSettings: {{\n{}}}\nDefinitions: {{\n}}\nObjects: {{\n{}\n}}\nConnections: {{\n{}\n}}\n",
            properties(&settings.join("\n")),
            self.objects.join("\n"),
            self.connections.join("\n"),
        )
    }

    pub fn read(&self) -> Model {
        muslin::formats::read_bytes("model.fbx", self.text().as_bytes()).unwrap()
    }
}
