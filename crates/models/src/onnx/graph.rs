//! Writes an ONNX model in memory, one operator at a time.

use prost::Message;

use super::messages::{
    AttributeProto, AttributeType, DimensionProto, ElementType, GraphProto, ModelProto, NodeProto,
    OperatorSetIdProto, TensorProto, TensorShapeProto, TensorTypeProto, TypeProto, ValueInfoProto,
};

const IR_VERSION: i64 = 9;
/// The domain of ONNX's standard operators has an empty name.
const STANDARD_DOMAIN: &str = "";
/// Version 17 is the first that has `LayerNormalization`.
const STANDARD_VERSION: i64 = 17;
/// The domain of the operators that only ONNX Runtime has.
const RUNTIME_DOMAIN: &str = "com.microsoft";
const RUNTIME_VERSION: i64 = 1;

/// The name of a tensor in a graph.
pub type Value = String;

/// An operator's attribute, with its name.
#[derive(Clone, Copy)]
pub enum Attribute<'a> {
    Int(&'a str, i64),
    Ints(&'a str, &'a [i64]),
    Float(&'a str, f32),
}

impl Attribute<'_> {
    fn to_message(self) -> AttributeProto {
        let empty = |name: &str, attribute_type: AttributeType| AttributeProto {
            name: name.to_owned(),
            attribute_type: attribute_type as i32,
            ..AttributeProto::default()
        };
        match self {
            Self::Float(name, value) => {
                AttributeProto { float: Some(value), ..empty(name, AttributeType::Float) }
            }
            Self::Int(name, value) => AttributeProto { int: Some(value), ..empty(name, AttributeType::Int) },
            Self::Ints(name, values) => {
                AttributeProto { ints: values.to_vec(), ..empty(name, AttributeType::Ints) }
            }
        }
    }
}

#[derive(Default)]
pub struct Graph {
    message: GraphProto,
}

impl Graph {
    /// Declares an input of floats, of any shape.
    pub fn input(&mut self, name: &str) -> Value {
        self.message.inputs.push(float_tensor(name, None));
        name.to_owned()
    }

    /// Declares an input of floats, with the sizes that are known. ONNX Runtime needs them to optimise a graph.
    pub fn input_of_shape(&mut self, name: &str, sizes: &[Option<usize>]) -> Value {
        let dimension = |size: &Option<usize>| DimensionProto { size: size.map(|size| size as i64) };
        let shape = TensorShapeProto { dimensions: sizes.iter().map(dimension).collect() };
        self.message.inputs.push(float_tensor(name, Some(shape)));
        name.to_owned()
    }

    /// Makes `value` an output. A session returns the outputs in the order of these calls.
    pub fn output(&mut self, value: &Value) {
        self.message.outputs.push(float_tensor(value, None));
    }

    /// Adds a constant from its little-endian bytes.
    pub(super) fn constant(&mut self, element_type: ElementType, shape: &[usize], data: Vec<u8>) -> Value {
        let name = format!("c{}", self.message.constants.len());
        self.message.constants.push(TensorProto {
            shape: shape.iter().map(|&size| size as i64).collect(),
            element_type: element_type as i32,
            name: name.clone(),
            data,
        });
        name
    }

    pub fn floats(&mut self, shape: &[usize], values: &[f32]) -> Value {
        let data = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        self.constant(ElementType::F32, shape, data)
    }

    pub fn integers(&mut self, values: &[i64]) -> Value {
        let data = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        self.constant(ElementType::I64, &[values.len()], data)
    }

    /// Adds an operator with `N` outputs. The name of an operator outside the standard starts with its
    /// domain, as in `com.microsoft.Gelu`.
    pub fn node<const N: usize>(
        &mut self,
        operator: &str,
        inputs: &[&Value],
        attributes: &[Attribute],
    ) -> [Value; N] {
        let outputs = std::array::from_fn(|index| format!("n{}_{index}", self.message.nodes.len()));
        let (domain, operator) = operator.rsplit_once('.').unwrap_or((STANDARD_DOMAIN, operator));
        self.message.nodes.push(NodeProto {
            inputs: inputs.iter().map(|&input| input.clone()).collect(),
            outputs: outputs.to_vec(),
            operator: operator.to_owned(),
            attributes: attributes.iter().map(|attribute| attribute.to_message()).collect(),
            domain: domain.to_owned(),
        });
        outputs
    }

    /// Adds an operator with one output.
    pub fn apply(&mut self, operator: &str, inputs: &[&Value], attributes: &[Attribute]) -> Value {
        let [output] = self.node(operator, inputs, attributes);
        output
    }

    pub fn add(&mut self, left: &Value, right: &Value) -> Value {
        self.apply("Add", &[left, right], &[])
    }

    pub fn gelu(&mut self, value: &Value) -> Value {
        self.apply("com.microsoft.Gelu", &[value], &[])
    }

    /// Attention in which every position sees every other.
    pub fn self_attention(&mut self, query: &Value, key: &Value, value: &Value, heads: usize) -> Value {
        let heads = Attribute::Int("num_heads", heads as i64);
        self.apply("com.microsoft.MultiHeadAttention", &[query, key, value], &[heads])
    }

    pub fn layer_norm(&mut self, value: &Value, scale: &Value, bias: &Value, epsilon: f32) -> Value {
        self.apply("LayerNormalization", &[value, scale, bias], &[Attribute::Float("epsilon", epsilon)])
    }

    pub fn reshape(&mut self, value: &Value, shape: &[i64]) -> Value {
        let shape = self.integers(shape);
        self.apply("Reshape", &[value, &shape], &[])
    }

    pub fn transpose(&mut self, value: &Value, order: &[i64]) -> Value {
        self.apply("Transpose", &[value], &[Attribute::Ints("perm", order)])
    }

    /// The bytes of an ONNX file that holds this graph.
    pub fn into_model(self) -> Vec<u8> {
        let model = ModelProto {
            ir_version: IR_VERSION,
            graph: Some(GraphProto { name: "earmark".to_owned(), ..self.message }),
            operator_sets: vec![
                OperatorSetIdProto { domain: STANDARD_DOMAIN.to_owned(), version: STANDARD_VERSION },
                OperatorSetIdProto { domain: RUNTIME_DOMAIN.to_owned(), version: RUNTIME_VERSION },
            ],
        };
        model.encode_to_vec()
    }
}

fn float_tensor(name: &str, shape: Option<TensorShapeProto>) -> ValueInfoProto {
    let tensor = TensorTypeProto { element_type: ElementType::F32 as i32, shape };
    ValueInfoProto { name: name.to_owned(), value_type: Some(TypeProto { tensor: Some(tensor) }) }
}
