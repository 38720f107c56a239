//! Sizes and initial values from PTX as compilers lay it out: a declaration to a line.

use std::ops::Range;

#[derive(Clone, Default)]
pub(crate) struct Signature {
    /// The bytes of each argument in the packed buffer.
    pub(crate) arguments: Vec<Range<usize>>,
    pub(crate) static_shared: usize,
}

/// A declaration such as `.global .align 8 .b8 name[64] = {1};`.
struct Declaration<'text> {
    name: &'text str,
    element: usize,
    count: usize,
    alignment: usize,
    values: &'text str,
}

impl<'text> Declaration<'text> {
    fn parse(text: &'text str) -> Option<Self> {
        let text = text.split(';').next()?;
        let (head, values) = text.split_once('=').unwrap_or((text, ""));
        let words: Vec<&str> = head.split_whitespace().collect();
        let bits = |word: &&str| word.strip_prefix('.')?.get(1..)?.parse::<usize>().ok();
        let element = words.iter().find_map(bits)? / 8;
        // The alignment behind `.ptr` is that of what the pointer points to.
        let mut own = words.iter().take_while(|word| **word != ".ptr");
        let stated = own.position(|word| *word == ".align");
        let last = words.last()?;
        let (name, count) = last.split_once('[').unwrap_or((last, "1"));
        Some(Self {
            name,
            element,
            count: count.trim_end_matches(']').parse().ok()?,
            alignment: stated.map_or(Some(element), |at| words[at + 1].parse().ok())?,
            values,
        })
    }

    fn size(&self) -> usize {
        self.element * self.count
    }
}

fn declarations<'text>(text: &'text str, space: &str) -> impl Iterator<Item = Declaration<'text>> {
    let in_space = move |line: &&str| line.split_whitespace().take(2).any(|word| word == space);
    text.lines().filter(in_space).filter_map(Declaration::parse)
}

pub(crate) fn signature(text: &str, kernel: &str) -> Option<Signature> {
    let (_, rest) = text.rsplit_once(&format!(".entry {kernel}("))?;
    let (parameters, rest) = rest.split_once(')')?;
    let body = rest.split("\n}").next()?;
    let mut end = 0_usize;
    let place = |parameter: Declaration| {
        let start = end.next_multiple_of(parameter.alignment);
        end = start + parameter.size();
        start..end
    };
    let parameters = parameters.split(',').filter_map(Declaration::parse);
    let shared = declarations(text, ".shared").filter(|it| body.contains(it.name));
    Some(Signature {
        arguments: parameters.map(place).collect(),
        static_shared: shared.map(|it| it.size()).sum(),
    })
}

/// A variable's first contents. An address counts as 0.
pub(crate) fn initial_value(text: &str, variable: &str) -> Option<Vec<u8>> {
    let mut all = declarations(text, ".global").chain(declarations(text, ".const"));
    let declaration = all.find(|it| it.name == variable)?;
    let mut bytes = Vec::new();
    for value in declaration.values.split(',') {
        let value = value.trim_matches([' ', '{', '}']);
        let number = match value.strip_prefix("0f").or(value.strip_prefix("0d")) {
            Some(bits) => i128::from_str_radix(bits, 16),
            None => value.parse(),
        };
        bytes.extend(&number.unwrap_or(0).to_le_bytes()[..declaration.element]);
    }
    bytes.resize(declaration.size().max(1), 0);
    Some(bytes)
}
