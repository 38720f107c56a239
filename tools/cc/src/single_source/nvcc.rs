//! nvcc's flags, in terms of those that [`super::flags`] reads.

use super::flags::expand;
use crate::error::{Error, Result};

/// What becomes of a flag.
#[derive(Clone, Copy)]
enum Meaning {
    /// It has no value, and stands for these words.
    Words(&'static [&'static str]),
    /// Each item of its value goes with this flag.
    Each(&'static str),
    /// Its value goes, whole, with this flag.
    Whole(&'static str),
    /// Each of its values stands for some words.
    Choice(&'static [(&'static str, &'static [&'static str])]),
    /// Its value changes nothing that a program can see.
    Ignored,
    Level,
    Gpus,
    Linker,
    HostCompiler,
    OptionsFiles,
}

use Meaning::*;

const NOTHING: Meaning = Words(&[]);
const DEVICE: &str = "-Xarch_device";
const FLUSH: &str = "-Xclang=-fdenormal-fp-math-f32=preserve-sign";
const EITHER: Meaning = Choice(&[("true", &[]), ("false", &[])]);

/// The short and the long name, without their dashes. nvcc takes one or two for either.
#[rustfmt::skip]
const FLAGS: &[(&str, &str, Meaning)] = &[
    ("o", "output-file", Whole("-o")),
    ("odir", "output-directory", Whole("--output-directory")),
    ("O", "optimize", Level),
    ("x", "x", Whole("-x")),
    ("std", "std", Whole("-std")),
    ("I", "include-path", Each("-I")),
    ("isystem", "system-include", Each("-isystem")),
    ("include", "pre-include", Each("-include")),
    ("D", "define-macro", Each("-D")),
    ("U", "undefine-macro", Each("-U")),
    ("L", "library-path", Each("-L")),
    ("l", "library", Each("-l")),
    ("Xlinker", "linker-options", Linker),
    ("Xcompiler", "compiler-options", HostCompiler),
    ("optf", "options-file", OptionsFiles),
    ("arch", "gpu-architecture", Gpus),
    ("gencode", "generate-code", Gpus),
    ("code", "gpu-code", Ignored),
    ("c", "compile", Words(&["-c"])),
    ("dc", "device-c", Words(&["-c", "-rdc"])),
    ("dw", "device-w", Words(&["-c", "-rdc=false"])),
    ("dlink", "device-link", Words(&["--device-link"])),
    ("lib", "lib", Words(&["--emit-static-lib"])),
    ("shared", "shared", Words(&["-shared"])),
    ("ptx", "ptx", Words(&["--emit-ptx"])),
    ("cubin", "cubin", Words(&["--image"])),
    ("fatbin", "fatbin", Words(&["--image"])),
    ("E", "preprocess", Words(&["-E"])),
    ("M", "generate-dependencies", Words(&["-M"])),
    ("MM", "generate-nonsystem-dependencies", Words(&["-MM"])),
    ("MD", "generate-dependencies-with-compile", Words(&["-MD"])),
    ("MMD", "generate-nonsystem-dependencies-with-compile", Words(&["-MMD"])),
    ("MF", "dependency-output", Whole("-MF")),
    ("MT", "dependency-target-name", Whole("-MT")),
    ("g", "debug", Words(&["-g"])),
    ("G", "device-debug", Words(&["-G"])),
    ("pg", "profile", Words(&["-pg"])),
    ("Wno-deprecated-declarations", "Wno-deprecated-declarations", Words(&["-Wno-deprecated-declarations"])),
    ("w", "disable-warnings", Words(&["-w"])),
    ("rdc", "relocatable-device-code", Choice(&[("true", &["-rdc"]), ("false", &["-rdc=false"])])),
    ("use_fast_math", "use_fast_math", Words(&[DEVICE, "-fapprox-func", DEVICE, FLUSH])),
    ("ftz", "ftz", Choice(&[("true", &[DEVICE, FLUSH]), ("false", &[])])),
    ("fmad", "fmad", Choice(&[("true", &[]), ("false", &[DEVICE, "-ffp-contract=off"])])),
    ("prec-div", "prec-div", EITHER),
    ("prec-sqrt", "prec-sqrt", EITHER),
    ("default-stream", "default-stream", Choice(&[
        ("per-thread", &["-fgpu-default-stream=per-thread", "-DCUDA_API_PER_THREAD_DEFAULT_STREAM"]),
        ("legacy", &[]),
        ("null", &[]),
    ])),
    ("ccbin", "compiler-bindir", Ignored),
    ("cudart", "cudart", Ignored),
    ("cudadevrt", "cudadevrt", Ignored),
    ("maxrregcount", "maxrregcount", Whole("--max-registers")),
    ("Xptxas", "ptxas-options", Ignored),
    ("Xnvlink", "nvlink-options", Ignored),
    ("Xfatbin", "fatbin-options", Ignored),
    ("Xcudafe", "cudafe-options", Ignored),
    ("Werror", "Werror", Ignored),
    ("diag-suppress", "diag-suppress", Ignored),
    ("dopt", "dopt", Ignored),
    ("t", "threads", Ignored),
    ("split-compile", "split-compile", Ignored),
    ("keep-dir", "keep-dir", Ignored),
    ("m", "machine", Choice(&[("64", &[])])),
    ("m64", "m64", NOTHING),
    ("link", "link", NOTHING),
    ("dlto", "dlink-time-opt", NOTHING),
    ("lineinfo", "generate-line-info", NOTHING),
    ("keep", "keep", NOTHING),
    ("restrict", "restrict", NOTHING),
    ("res-usage", "resource-usage", NOTHING),
    ("src-in-ptx", "source-in-ptx", NOTHING),
    ("extended-lambda", "expt-extended-lambda", NOTHING),
    ("expt-relaxed-constexpr", "expt-relaxed-constexpr", NOTHING),
    ("extra-device-vectorization", "extra-device-vectorization", NOTHING),
    ("allow-unsupported-compiler", "allow-unsupported-compiler", NOTHING),
    ("forward-unknown-to-host-compiler", "forward-unknown-to-host-linker", NOTHING),
    ("forward-unknown-opts", "forward-unknown-opts", NOTHING),
    ("Wno-deprecated-gpu-targets", "Wno-deprecated-gpu-targets", NOTHING),
];

/// Files of options may name others, but not for ever.
const MAX_OPTIONS_FILES: usize = 256;

/// The same command line for `ol cc`. Words that nvcc has no meaning for stay as they are.
pub fn translate(mut words: Vec<String>) -> Result<Vec<String>> {
    let mut translated: Vec<String> = Vec::new();
    let mut files_read = 0;
    words.reverse();
    while let Some(word) = words.pop() {
        let (flag, attached) = match word.split_once('=') {
            Some((flag, value)) => (flag, Some(value.to_owned())),
            None => (&*word, None),
        };
        let name = flag.trim_start_matches('-');
        let is_it = |(short, long, _): &&(&str, &str, _)| name == *short || name == *long;
        let Some(&(.., meaning)) = FLAGS.iter().find(is_it).filter(|_| name != flag) else {
            // `-Ia,b` and `-la,b` are lists too.
            match word.split_at_checked(2) {
                Some((flag @ ("-I" | "-L" | "-l" | "-D"), list)) => {
                    translated.extend(items(list).map(|item| format!("{flag}{item}")));
                }
                Some(("-t", threads)) if threads.parse::<u32>().is_ok() => {}
                _ => translated.push(word),
            }
            continue;
        };
        if let Words(replacement) = meaning {
            translated.extend(replacement.iter().map(|&word| word.into()));
            continue;
        }
        let value = attached.or_else(|| words.pop());
        let value = value.ok_or_else(|| Error::Usage(format!("{flag} needs a value")))?;
        match meaning {
            Words(_) | Ignored => {}
            Whole(flag) => translated.extend([flag.into(), value]),
            Each(flag) => translated.extend(items(&value).flat_map(|item| [flag.into(), item])),
            Choice(choices) => translated.extend(choose(flag, &value, choices)?),
            Level => translated.push(format!("-O{value}")),
            Linker => translated.extend(words_of(&value).flat_map(|it| ["-Xlinker".into(), it])),
            Gpus => translated.push(format!("--offload-arch={}", gpu(&value))),
            HostCompiler => translated.extend(host_flags(&value)),
            OptionsFiles => {
                for file in value.rsplit(',') {
                    files_read += 1;
                    if files_read > MAX_OPTIONS_FILES {
                        return Err(Error::Usage(format!(
                            "{file}: more than {MAX_OPTIONS_FILES} files of options"
                        )));
                    }
                    words.extend(expand(&[format!("@{file}").into()])?.into_iter().rev());
                }
            }
        }
    }
    Ok(translated)
}

/// Splits at commas, except for `\,` and those in quotes or parentheses.
fn items(list: &str) -> impl Iterator<Item = String> + use<> {
    let (mut items, mut item) = (Vec::new(), String::new());
    let (mut is_quoted, mut depth) = (false, 0);
    for character in list.chars() {
        match character {
            ',' if item.ends_with('\\') => _ = item.pop(),
            ',' if !is_quoted && depth <= 0 => {
                items.push(std::mem::take(&mut item));
                continue;
            }
            '"' => is_quoted = !is_quoted,
            '(' if !is_quoted => depth += 1,
            ')' if !is_quoted => depth -= 1,
            _ => {}
        }
        item.push(character);
    }
    items.push(item);
    items.into_iter().filter(|item| !item.is_empty())
}

/// The words of a list that is for another tool.
fn words_of(list: &str) -> impl Iterator<Item = String> {
    let words = items(list).flat_map(|item| {
        item.split([' ', '"'])
            .map(str::to_owned)
            .collect::<Vec<_>>()
    });
    words.filter(|word| !word.is_empty())
}

fn choose(flag: &str, value: &str, choices: &[(&str, &[&str])]) -> Result<Vec<String>> {
    let Some((_, words)) = choices.iter().find(|(name, _)| *name == value) else {
        let names: Vec<&str> = choices.iter().map(|(name, _)| *name).collect();
        let names = names.join(" or ");
        return Err(Error::Usage(format!("{flag} {value}: expected {names}")));
    };
    Ok(words.iter().map(|&word| word.into()).collect())
}

/// The GPU of `sm_90`, `compute_90` or `arch=compute_90,code=...`. Images are PTX, so
/// only the virtual architecture matters.
fn gpu(value: &str) -> String {
    let listed = value.split(',').find_map(|part| part.strip_prefix("arch="));
    listed.unwrap_or(value).replace("compute_", "sm_")
}

/// nvcc's host compiler also preprocesses the device code, so macros and language
/// options are for both. How to optimize is not.
fn host_flags(list: &str) -> impl Iterator<Item = String> {
    const FOR_HOST: [&str; 6] = [
        "-O",
        "-ffast-math",
        "-ffp-",
        "-ffinite",
        "-funsafe",
        "-funroll",
    ];
    words_of(list).flat_map(|flag| {
        let is_for_host = FOR_HOST.iter().any(|start| flag.starts_with(start));
        let mark = is_for_host.then(|| "-Xarch_host".to_owned());
        mark.into_iter().chain([flag])
    })
}

#[cfg(test)]
mod tests {
    use super::translate;

    #[test]
    fn lists_are_split_as_nvcc_does() {
        let cases: &[(&[&str], &[&str])] = &[
            (&["-DA=1,B=2"], &["-DA=1", "-DB=2"]),
            (
                &["-D", r#"A="1,2",F(x,y)=x\,y"#],
                &["-D", r#"A="1,2""#, "-D", "F(x,y)=x,y"],
            ),
            (
                &["-Xcompiler", r#"-w,"-Wl,-z" -Wl\,-s"#],
                &["-w", "-Wl,-z", "-Wl,-s"],
            ),
            (
                &["-Xlinker", "-rpath /a"],
                &["-Xlinker", "-rpath", "-Xlinker", "/a"],
            ),
            (&["-O", "3", "-t4", "-O2"], &["-O3", "-O2"]),
        ];
        for (given, expected) in cases {
            let words = given.iter().map(|&word| word.into()).collect();
            assert_eq!(translate(words).unwrap(), *expected);
        }
    }
}
