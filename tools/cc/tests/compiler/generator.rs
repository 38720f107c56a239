//! Random kernels in the macros of `sources/random.h`, free of races by construction.

use fastrand::Rng;

const COMPARISONS: [&str; 6] = ["<", "<=", ">", ">=", "==", "!="];

pub struct Generator {
    rng: Rng,
    /// The loop counters in scope. Those of loops over the whole group come first.
    counters: Vec<String>,
    has_private_array: bool,
}

impl Generator {
    pub fn kernel(seed: u64) -> String {
        let mut rng = Rng::with_seed(seed);
        let mut this = Self {
            has_private_array: rng.usize(..4) == 0,
            rng,
            counters: Vec::new(),
        };
        format!(
            "KERNEL(seed_{seed},\n{}{})\n",
            this.group_block(3),
            this.group_block(1)
        )
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.rng.usize(..choices.len())]
    }

    /// Unless it is `varying`, all work-items get the same value.
    fn value(&mut self, varying: bool, depth: u32) -> String {
        if depth > 0 && self.rng.usize(..4) > 0 {
            let (left, right) = (
                self.value(varying, depth - 1),
                self.value(varying, depth - 1),
            );
            return format!(
                "({left} {} {right})",
                self.pick(&["+", "-", "*", "^", "|", "/ 3 +"])
            );
        }
        match self.rng.usize(..if varying { 9 } else { 4 }) {
            0 => format!("{}u", self.rng.u32(..20)),
            1 if !self.counters.is_empty() => self.rng.choice(&self.counters).unwrap().clone(),
            1..4 => self.pick(&["u0", "u1", "k", "g", "n"]).into(),
            4 => self.pick(&["X", "Y", "Z", "t"]).into(),
            5 if self.has_private_array => format!("P({})", self.value(true, 0)),
            _ => self.variable(),
        }
    }

    fn variable(&mut self) -> String {
        format!("V({})", self.rng.usize(..4))
    }

    /// The same for all work-items, though perhaps not provably.
    fn group_value(&mut self) -> String {
        format!(
            "({}{})",
            self.value(false, 1),
            self.pick(&["", "", " + HIDDEN_ZERO"])
        )
    }

    fn item_condition(&mut self) -> String {
        let (comparison, id) = (self.pick(&COMPARISONS), self.pick(&["X", "X", "Y", "Z"]));
        let bound = self.value(false, 1);
        match self.rng.usize(..6) {
            4 => format!("{id} + 1 == {}", self.rng.u32(..5)),
            0 => format!("{id} {comparison} {bound}"),
            1 => format!("{bound} % 20 {comparison} {id}"),
            2 => format!("(int){id} {comparison} (int)({bound} % 9) - 2"),
            3 => format!("{id} == 0 || {id} == 2 || {id} == 15"),
            _ => format!("{} % 3 == 0", self.value(true, 1)),
        }
    }

    fn counted_loop(&mut self, limit: &str, body: impl FnOnce(&mut Self) -> String) -> String {
        let counter = format!("i{}", self.counters.len());
        self.counters.push(counter.clone());
        let body = body(self);
        self.counters.pop();
        let start = format!("uint32_t {counter} = 0, limit = {limit} % 4");
        format!("for ({start}; {counter} < limit; ++{counter}) {{\n{body}}}\n")
    }

    /// Code that each work-item runs on its own.
    fn item_statement(&mut self, depth: u32) -> String {
        let value = self.value(true, 2);
        match self.rng.usize(..if depth > 0 { 8 } else { 4 }) {
            0 => format!("out[t] = out[t] * 3 + {value};"),
            1 if self.has_private_array => format!("P({}) += {value};", self.value(true, 0)),
            2 => format!(
                "{} = {}; out[t] += 1;",
                self.variable(),
                self.value(false, 1)
            ),
            1..4 => format!("{} += {value};", self.variable()),
            4 => format!("if ({}) out[t] ^= {value};", self.item_condition()),
            5 => {
                let (first, second) = (self.item_condition(), self.item_condition());
                format!("if ({first}) out[t] += {value}; else if ({second}) out[t] *= 5;")
            }
            6 => {
                let (yes, no) = (
                    self.item_statement(depth - 1),
                    self.item_statement(depth - 1),
                );
                format!("if ({}) {{ {yes} }} else {{ {no} }}", self.item_condition())
            }
            _ => {
                let varying = self.rng.bool();
                let limit = self.value(varying, 1);
                self.counted_loop(&limit, |this| this.item_statement(depth - 1))
            }
        }
    }

    fn group_block(&mut self, depth: u32) -> String {
        (0..self.rng.usize(1..4))
            .map(|_| self.group_statement(depth))
            .collect()
    }

    /// Code that the whole group runs, so that it can hold barriers.
    fn group_statement(&mut self, depth: u32) -> String {
        let (value, uniform) = (self.value(true, 2), self.pick(&["u0", "u1"]));
        let share = format!(
            "EACH(if ({}) cells[t] = {value};) BARRIER",
            self.item_condition()
        );
        match self.rng.usize(..if depth > 0 { 14 } else { 8 }) {
            0 | 1 => format!("EACH({})\n", self.item_statement(2)),
            2 => format!("{uniform} = {};\n", self.value(false, 2)),
            3 | 4 => {
                let (variable, from) = (self.variable(), self.value(true, 1));
                format!("{share} EACH({variable} ^= cells[{from} % n];) BARRIER\n")
            }
            5 => format!(
                "{share} {uniform} += cells[{} % n]; BARRIER\n",
                self.value(false, 1)
            ),
            6 => format!(
                "EACH(if (t == 0) counter = 0;) BARRIER \
                 EACH(__atomic_fetch_{}(&counter, {value}, __ATOMIC_RELAXED);) BARRIER \
                 {uniform} ^= counter; BARRIER\n",
                self.pick(&["add", "sub", "xor", "or", "max"])
            ),
            7 => {
                let jumps = if self.counters.is_empty() { 1 } else { 3 };
                let jump = self.pick(&["return", "break", "continue"][..jumps]);
                format!("if ({} % 7 == 3) {jump};\n", self.group_value())
            }
            8..11 => {
                let (yes, no) = (self.group_block(depth - 1), self.group_block(depth - 1));
                format!(
                    "if ({} % 2) {{\n{yes}}} else {{\n{no}}}\n",
                    self.group_value()
                )
            }
            _ => {
                let limit = self.group_value();
                self.counted_loop(&limit, |this| this.group_block(depth - 1))
            }
        }
    }
}
