//! Arguments on the device: their buffers before the launch, and their results after it.

use super::argument::{Argument, Destination, Form, Source};
use super::files::{self, Output};
use anyhow::{Context, Result, ensure};
use offload::{Buffer, Device, Kernel, KernelArgument, RawBytes};
use std::io::{BufWriter, Write};
use std::path::Path;

const TEXT_EXTENSIONS: [&str; 4] = ["txt", "csv", "tsv", "json"];

enum Binding<'a> {
    Value(RawBytes<'a>),
    Buffer(Buffer<u8>, &'a Destination),
}

pub struct Bindings<'a> {
    arguments: Vec<Binding<'a>>,
    /// One for each buffer that goes to a file, in order.
    outputs: Vec<Output>,
}

/// The runtime checks this too, but only after the inputs are read, and not in the user's words.
fn check_signature(kernel: &Kernel, arguments: &[Argument]) -> Result<()> {
    let Some(sizes) = kernel.argument_sizes() else {
        return Ok(());
    };
    ensure!(
        sizes.len() == arguments.len(),
        "`{}` takes {} arguments, of {sizes:?} bytes, but got {}",
        kernel.name(),
        sizes.len(),
        arguments.len()
    );
    for (Argument { text, form }, &expected) in arguments.iter().zip(sizes) {
        let (what, size) = match form {
            Form::Value(bytes) => ("", bytes.len()),
            Form::Buffer(..) => ("the address of ", size_of::<usize>()),
        };
        ensure!(
            size == expected,
            "{what}`{text}` has {size} bytes, but the kernel takes {expected} there"
        );
    }
    Ok(())
}

fn check_outputs(arguments: &[Argument], image: &Path) -> Result<Vec<Output>> {
    let image = image.canonicalize().ok();
    let mut outputs = Vec::new();
    for argument in arguments {
        if let Form::Buffer(_, Destination::File(path)) = &argument.form {
            let output = Output::check(path)?;
            if let Output::File(real) = &output {
                let name = path.display();
                ensure!(
                    Some(real) != image.as_ref(),
                    "cannot write {name}: it is the image"
                );
                ensure!(
                    !outputs.contains(&output),
                    "cannot write {name}: it is already an output"
                );
            }
            outputs.push(output);
        }
    }
    Ok(outputs)
}

fn upload(device: &Device, source: &Source) -> Result<Buffer<u8>> {
    Ok(match source {
        Source::Zeros(size) => device.buffer(*size)?,
        Source::Bytes(bytes) => device.buffer_from(bytes)?,
        Source::File(path) => {
            if files::has_extension(path, &TEXT_EXTENSIONS) {
                let name = path.display();
                writeln!(
                    std::io::stderr(),
                    "note: {name} is passed as raw bytes, not read as numbers"
                )?;
            }
            let limit = device.info().max_allocation_size.unwrap_or(u64::MAX);
            device.buffer_from(&files::read(path, limit)?)?
        }
    })
}

impl<'a> Bindings<'a> {
    /// Checks all that can be checked, then fills the buffers. No file is changed.
    pub fn new(kernel: &Kernel, arguments: &'a [Argument], image: &Path) -> Result<Self> {
        check_signature(kernel, arguments)?;
        let outputs = check_outputs(arguments, image)?;
        let bind = |Argument { text, form }: &'a Argument| match form {
            Form::Value(bytes) => Ok(Binding::Value(RawBytes(bytes))),
            Form::Buffer(source, destination) => upload(kernel.device(), source)
                .map(|buffer| Binding::Buffer(buffer, destination))
                .with_context(|| format!("argument `{text}`")),
        };
        let arguments = arguments.iter().map(bind).collect::<Result<_>>()?;
        Ok(Self { arguments, outputs })
    }

    /// What the kernel is launched with.
    pub fn values(&self) -> Vec<&dyn KernelArgument> {
        let values = self.arguments.iter().map(|binding| match binding {
            Binding::Value(bytes) => bytes as &dyn KernelArgument,
            Binding::Buffer(buffer, _) => buffer,
        });
        values.collect()
    }

    /// Writes the files, and then prints, so that a reader who leaves early costs no file.
    pub fn deliver(self) -> Result<()> {
        let (mut saved, mut printed) = (Vec::new(), Vec::new());
        for binding in self.arguments {
            match binding {
                Binding::Buffer(buffer, Destination::File(_)) => saved.push(buffer.to_vec()?),
                Binding::Buffer(buffer, Destination::Printed(element)) => {
                    printed.push((element, buffer.to_vec()?))
                }
                _ => {}
            }
        }
        files::write_all(self.outputs.iter().zip(saved))?;

        let mut out = BufWriter::new(std::io::stdout().lock());
        for (position, (element, bytes)) in printed.into_iter().enumerate() {
            if position > 0 {
                writeln!(out)?;
            }
            for number in bytes.chunks(element.size()) {
                writeln!(out, "{}", element.decode(number))?;
            }
        }
        Ok(out.flush()?)
    }
}
