//! `ol info`: the devices, and what became of each plugin.

use anyhow::Result;
use offload::{Device, Features, PluginReport};
use serde_json::{Value, json};
use std::io::Write;

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    let runtime = crate::runtime::start()?;
    let (devices, plugins) = (runtime.devices(), runtime.plugin_reports());
    let out = &mut std::io::stdout().lock();
    if args.json {
        let document = json!({
            "version": 1,
            "devices": devices.iter().enumerate().map(device_json).collect::<Value>(),
            "plugins": plugins.iter().map(plugin_json).collect::<Value>(),
        });
        return Ok(writeln!(out, "{document:#}")?);
    }
    for (number, device) in devices.iter().enumerate() {
        writeln!(out, "Device {number}: {}", device.info().name)?;
        for (label, value) in device_lines(device) {
            if let Some(value) = value {
                writeln!(out, "  {label:16}{value}")?;
            }
        }
        writeln!(out)?;
    }
    plugins
        .iter()
        .try_for_each(|plugin| write_plugin(out, plugin))
}

fn feature_names(features: Features) -> Vec<&'static str> {
    let all = [
        ("cooperative", features.cooperative),
        ("multi-device", features.multi_device),
        ("concurrent-kernels", features.concurrent_kernels),
        ("host-atomics", features.host_atomics),
        ("host-memory", features.host_memory),
    ];
    all.into_iter()
        .filter_map(|(name, present)| present.then_some(name))
        .collect()
}

fn show_bytes(bytes: u64) -> String {
    let power = (bytes.max(1).ilog2() / 10).min(4);
    let unit = ["bytes", "KiB", "MiB", "GiB", "TiB"][power as usize];
    let scaled = bytes as f64 / (1_u64 << (10 * power)) as f64;
    format!("{} {unit}", (scaled * 10.0).round() / 10.0)
}

/// A line is left out where the plugin has no answer.
fn device_lines(device: &Device) -> [(&'static str, Option<String>); 13] {
    let info = device.info();
    let [x, y, z] = info.max_group_dims;
    let largest_group = format!("{} work-items, within {x}x{y}x{z}", info.max_group_size);
    let features = feature_names(info.features);
    [
        ("Platform", Some(device.platform().name().to_owned())),
        ("Vendor", info.vendor.clone()),
        ("UID", info.uid.clone()),
        ("Driver", info.driver_version.clone()),
        ("Architecture", info.architecture.clone()),
        ("ol cc --target", info.compiler_target.clone()),
        (
            "Compute units",
            info.compute_units.map(|units| units.to_string()),
        ),
        ("Lanes", info.lanes.map(|lanes| lanes.to_string())),
        ("Clock", info.clock_mhz.map(|clock| format!("{clock} MHz"))),
        ("Memory", info.memory_size.map(show_bytes)),
        ("Shared memory", info.shared_memory_size.map(show_bytes)),
        (
            "Largest group",
            (info.max_group_size < u32::MAX).then_some(largest_group),
        ),
        (
            "Features",
            (!features.is_empty()).then(|| features.join(", ")),
        ),
    ]
}

fn device_json((number, device): (usize, &Device)) -> Value {
    let info = device.info();
    json!({
        "number": number,
        "platform": device.platform().name(),
        "ordinal": device.ordinal(),
        "type": format!("{:?}", info.device_type).to_lowercase(),
        "name": info.name,
        "product_name": info.product_name,
        "uid": info.uid,
        "vendor": info.vendor,
        "vendor_id": info.vendor_id,
        "driver_version": info.driver_version,
        "architecture": info.architecture,
        "compiler_target": info.compiler_target,
        "compute_units": info.compute_units,
        "lanes": info.lanes,
        "clock_mhz": info.clock_mhz,
        "memory_clock_mhz": info.memory_clock_mhz,
        "memory_size": info.memory_size,
        "max_allocation_size": info.max_allocation_size,
        "shared_memory_size": info.shared_memory_size,
        "max_group_size": info.max_group_size,
        "max_group_dims": info.max_group_dims,
        "max_group_count": info.max_group_count,
        "features": feature_names(info.features),
    })
}

fn write_plugin(out: &mut impl Write, plugin: &PluginReport) -> Result<()> {
    let place = plugin
        .path
        .as_ref()
        .map_or("built in".into(), |path| path.to_string_lossy());
    match &plugin.platform {
        Some(platform) => writeln!(out, "Plugin {} ({place})", platform.name())?,
        None => writeln!(out, "Not used: {place}")?,
    }
    match (&plugin.problem, plugin.device_count) {
        (Some(problem), _) => writeln!(out, "  no devices: {problem}")?,
        (None, 1) => writeln!(out, "  1 device")?,
        (None, count) => writeln!(out, "  {count} devices")?,
    }
    Ok(())
}

fn plugin_json(plugin: &PluginReport) -> Value {
    json!({
        "name": plugin.platform.as_ref().map(|platform| platform.name()),
        "path": plugin.path.as_ref().map(|path| path.to_string_lossy()),
        "devices": plugin.device_count,
        "problem": plugin.problem,
    })
}
