//! The `ol conform` command.

use std::fs::File;
use std::io::BufWriter;
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;
use std::{env, thread};

use anyhow::{Context, Result, ensure};

use super::{Config, Suite, Verdict, junit, progress};
use crate::settings::Limits;
use crate::{cases, images, worker};

/// Run the conformance suite on the devices of this machine
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Run only the cases whose name contains one of these
    filter: Vec<String>,
    /// Load this plugin and test only its devices
    #[arg(long, value_name = "FILE")]
    plugin: Option<PathBuf>,
    /// Test only this device, numbered as in `ol info`
    #[arg(long, value_name = "N")]
    device: Option<usize>,
    /// Test only the devices of this back end or platform (host, cuda, amdgpu, ...)
    #[arg(long, value_name = "NAME")]
    backend: Option<String>,
    /// Fail unless this back end or platform has a device; may be repeated
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    require: Vec<String>,
    /// Take images from DIR/TARGET/NAME.bin, and those of an outside plugin from DIR/NAME.bin
    #[arg(long, value_name = "DIR")]
    kernels: Option<PathBuf>,
    #[command(flatten)]
    limits: Limits,
    /// Cases to run at once [default: the number of cores, at most 8]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Seconds that one case may take
    #[arg(long, value_name = "SECONDS", default_value = "120")]
    time_limit: NonZeroU32,
    /// Start each case through this command, such as an emulator; quoted as in a shell
    #[arg(long, value_name = "COMMAND")]
    launcher: Option<String>,
    /// Write a JUnit XML report
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// List the cases and stop
    #[arg(long)]
    list: bool,
    /// Write the kernel sources into DIR and stop
    #[arg(long, value_name = "DIR", conflicts_with = "build_kernels")]
    write_kernels: Option<PathBuf>,
    /// Compile the kernels for each --target into DIR, for --kernels, and stop
    #[arg(long, value_name = "DIR", requires = "target")]
    build_kernels: Option<PathBuf>,
    /// A target of `ol cc`; may be repeated
    #[arg(long, requires = "build_kernels")]
    target: Vec<String>,
}

/// Runs `ol conform`. Each case runs this executable again with the same arguments.
pub fn run(args: Args, load: worker::Loader) -> Result<ExitCode> {
    worker::serve_if_worker(load);
    let executable = env::current_exe().context("cannot find this executable")?;
    let prefix = executable
        .ancestors()
        .nth(2)
        .unwrap_or(Path::new("/"))
        .to_owned();
    if args.list {
        cases::matching(&args.filter).for_each(|case| println!("{}", case.name));
    } else if let Some(folder) = &args.write_kernels {
        images::write_sources(folder)?;
    } else if let Some(folder) = &args.build_kernels {
        args.target
            .iter()
            .try_for_each(|target| images::build_all(&prefix, target, folder))?;
    } else {
        return run_cases(args, prefix, executable);
    }
    Ok(ExitCode::SUCCESS)
}

fn cache_folder() -> PathBuf {
    let chosen = env::var_os("XDG_CACHE_HOME")
        .filter(|path| !path.is_empty())
        .map(PathBuf::from);
    let base = chosen
        .or_else(|| Some(env::home_dir()?.join(".cache")))
        .unwrap_or_default();
    base.join("offload/conformance")
}

fn run_cases(args: Args, prefix: PathBuf, executable: PathBuf) -> Result<ExitCode> {
    ensure!(
        cases::matching(&args.filter).next().is_some(),
        "no case's name contains {:?}; --list shows the names",
        args.filter
    );
    let launcher = shlex::split(args.launcher.as_deref().unwrap_or_default())
        .context("--launcher has an unfinished quotation")?;
    let report = args
        .junit
        .as_ref()
        .map(|path| File::create(path).with_context(|| format!("cannot create {}", path.display())))
        .transpose()?;
    let suite = Suite::open(Config {
        prefix,
        command: (launcher.into_iter().map(Into::into))
            .chain([executable.into()])
            .chain(env::args_os().skip(1))
            .collect(),
        environment: Vec::new(),
        plugin: args.plugin,
        device: args.device,
        backend: args.backend,
        require: args.require,
        kernels: args.kernels,
        cache: cache_folder(),
        limits: args.limits,
        time_limit: Duration::from_secs(args.time_limit.get().into()),
    })?;
    suite
        .devices
        .iter()
        .for_each(|device| println!("{}", junit::printable(&device.to_string())));
    let parallel = match args.jobs {
        Some(jobs) => jobs.get(),
        None => thread::available_parallelism()?.get().min(8),
    };
    let jobs = suite.jobs(&args.filter);
    let results = progress::run_all(&suite, &jobs, parallel);
    if let Some(file) = report {
        junit::write(BufWriter::new(file), &results).context("cannot write the JUnit report")?;
    }
    let failed = results
        .iter()
        .any(|(_, outcome)| matches!(outcome.verdict, Verdict::Failed(_)));
    Ok(if failed {
        ExitCode::FAILURE
    } else {
        ExitCode::SUCCESS
    })
}
