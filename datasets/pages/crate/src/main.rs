//! Renders generated Markdown pages, each with a header in TOML. Its argument, from 1 to 3, picks the pages.

use pulldown_cmark::{html, Options, Parser};
use std::fmt::Write;

struct Random(u64);

impl Random {
    fn below(&mut self, limit: u64) -> u64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) % limit
    }

    fn phrase(&mut self) -> String {
        const WORDS: [&str; 12] = [
            "the", "profile", "*inlines*", "a", "**hot** call", "`code`", "[link](a.html \"title\")", "&amp;",
            "<b>tag</b>", "~~old~~", "\"quoted\"", "[note]",
        ];
        let count = 3 + self.below(9);
        (0..count).map(|_| WORDS[self.below(12) as usize]).collect::<Vec<_>>().join(" ")
    }
}

fn header(random: &mut Random) -> String {
    let mut text = format!("title = \"page {}\"\ndate = 2020-03-{:02}\n", random.below(999), 1 + random.below(28));
    for table in 0..1 + random.below(5) {
        let (weight, tag) = (random.below(9000), random.below(50));
        write!(text, "[menu.m{table}]\nweight = {weight}.5\ntags = ['a', \"t{tag}\"]\nlink = {{ up = true }}\n").unwrap();
    }
    text
}

fn body(random: &mut Random, blocks: u64) -> String {
    let mut text = String::from("[note]: /notes\n\n");
    for _ in 0..blocks {
        let (first, second) = (random.phrase(), random.phrase());
        text += &match random.below(8) {
            0 => format!("## {first}\n\n"),
            1 => format!("- {first}\n  1. {second}\n- [x] done\n\n"),
            2 => format!("> {first}\n> {second}\n\n"),
            3 => format!("```c\n{first}\n```\n\n"),
            4 => format!("| a | b |\n|---|--:|\n| {first} | {second} |\n\n"),
            _ => format!("{first}\n{second}\n\n"),
        };
    }
    text
}

fn main() {
    let input: u64 = std::env::args().nth(1).and_then(|word| word.parse().ok()).unwrap_or(1);
    let mut random = Random(input);
    let mut digest = 0u64;
    for _ in 0..600 {
        let settings: toml::Value = header(&mut random).parse().unwrap();
        let mut page = toml::to_string(&settings).unwrap();
        html::push_html(&mut page, Parser::new_ext(&body(&mut random, 20 + 5 * input), Options::all()));
        digest = page.bytes().step_by(7).fold(digest, |sum, byte| sum.wrapping_mul(31) ^ u64::from(byte));
    }
    println!("{digest:x}");
}
