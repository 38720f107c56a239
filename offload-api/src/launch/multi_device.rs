//! One cooperative launch across several devices.
//!
//! Everything that can be refused is done before any grid is queued. Launches are put in one
//! order, which each device follows: two that ran in opposite orders on two devices would wait
//! for each other for ever.

use super::grid_state::GridState;
use super::{OwnedLaunch, check_launch};
use crate::error::{ensure, error};
use crate::locks::Lock;
use crate::plugin::{PreparedLaunch, Target};
use crate::queue::{Command, EventState, Submission};
use crate::{Arguments, Kernel, LaunchConfig, Queue, Result, Runtime, check_not_forked};
use offload_plugin_abi::olx_multi_grid_t;
use std::collections::HashMap;
use std::sync::Arc;

/// One device's part in a multi-device launch.
#[derive(Clone, Copy)]
pub struct GridLaunch<'a> {
    /// A queue of the device.
    pub queue: &'a Queue,
    /// The kernel, loaded on that device. All grids run one of the same name.
    pub kernel: &'a Kernel,
    /// The grid's shape. It is cooperative whatever this says.
    pub config: LaunchConfig,
    /// The grid's own arguments.
    pub arguments: Arguments<'a>,
}

/// Ways to loosen a multi-device launch.
#[derive(Clone, Copy, Debug, Default)]
pub struct MultiDeviceOptions {
    /// Each grid waits only for the earlier work of its own queue.
    pub no_pre_sync: bool,
    /// Each queue's later work waits only for its own grid.
    pub no_post_sync: bool,
    /// The grids may differ in shape and dynamic shared memory.
    pub unequal_grids: bool,
}

/// For each device, the end of its last multi-device grid. The lock is what orders launches.
#[derive(Default)]
pub(crate) struct GridOrder(Lock<HashMap<usize, Arc<EventState>>>);

impl GridOrder {
    pub(crate) fn clear(&self) {
        self.0.take();
    }
}

/// A grid that is ready to be queued.
pub(crate) struct Grid {
    /// Dropped before the kernel that it was prepared from.
    prepared: Option<PreparedLaunch>,
    launch: OwnedLaunch,
    description: olx_multi_grid_t,
    state: Arc<GridState>,
}

impl Grid {
    pub(crate) fn label(&self) -> String {
        self.launch.kernel_name().into()
    }

    pub(crate) fn commit(mut self, target: Target) -> Result<()> {
        let committed = match self.prepared.take() {
            Some(prepared) => target.commit(prepared),
            None => self
                .launch
                .with_call(|call| target.launch(&call.with_multi_grid(Some(&self.description)))),
        };
        committed.inspect_err(|_| self.state.abort())
    }
}

impl Runtime {
    /// Queues one grid on each of several devices, of any platforms, all resident together.
    ///
    /// By default they start after the earlier work of all the queues, and the queues' later work
    /// waits for all of them. If the launch is refused, no grid runs.
    ///
    /// # Safety
    /// As for [`Queue::launch`], for each grid.
    pub unsafe fn launch_multi_device(
        &self,
        launches: &[GridLaunch],
        options: MultiDeviceOptions,
    ) -> Result<()> {
        check_not_forked()?;
        self.check_grid_count(launches.len())?;
        let work_items = check_grids(self, launches, options)?;
        let devices: Vec<_> = launches
            .iter()
            .map(|launch| &launch.queue.state.device)
            .collect();
        let state = Arc::new(GridState::new(&devices)?);
        let grids = launches
            .iter()
            .enumerate()
            .map(|(rank, launch)| prepare(launch, state.describe(rank, &work_items), &state));
        let grids: Vec<Grid> = grids.collect::<Result<_>>()?;

        let services = self.services();
        // Only a holder of this lock takes several queues' locks, so their order is free.
        let mut order = services.grid_order.0.lock();
        let queues = launches.iter().map(|launch| launch.queue.state.submit());
        let mut queues: Vec<Submission> = queues.collect::<Result<_>>()?;
        if !options.no_pre_sync {
            let starts: Vec<_> = queues
                .iter_mut()
                .map(|queue| queue.record(false))
                .collect::<Result<_>>()?;
            wait_for_the_others(&mut queues, &starts)?;
        }
        for queue in &mut queues {
            if let Some(previous) = order.get(&queue.queue.device.id) {
                queue.push(Command::Wait(previous.clone()))?;
            }
        }

        let mut ends = Vec::new();
        let committed = commit_all(&mut queues, grids, &mut ends).inspect_err(|_| state.abort());
        order.extend(
            devices
                .iter()
                .map(|device| device.id)
                .zip(ends.iter().cloned()),
        );
        let joined = committed.and_then(|()| match options.no_post_sync {
            true => Ok(()),
            false => wait_for_the_others(&mut queues, &ends),
        });
        let mut fence = crate::queue::Fence::default();
        queues.iter().for_each(|queue| queue.add_to(&mut fence));
        drop((queues, order));
        // A device that is lost tells nobody, so its peers are released from here.
        services.grid_watcher.watch(&services.workers, move || {
            ends.retain(|end| {
                let done = end.is_done();
                if done.is_err() || end.is_lost() {
                    state.abort();
                }
                matches!(done, Ok(false))
            });
            ends.is_empty() && fence.poll()
        });
        joined
    }
}

/// Gives the work-items of each grid.
fn check_grids(
    runtime: &Runtime,
    launches: &[GridLaunch],
    options: MultiDeviceOptions,
) -> Result<Vec<u64>> {
    let first = &launches[0];
    for (index, launch) in launches.iter().enumerate() {
        let (device, name) = (launch.queue.device(), launch.kernel.name());
        ensure!(
            device.runtime() == runtime,
            InvalidDevice,
            "{device} is of another runtime"
        );
        if let Some(earlier) = launches[..index]
            .iter()
            .position(|other| other.queue.device() == device)
        {
            return Err(error!(
                InvalidDevice,
                "grids {earlier} and {index} are both on {device}"
            ));
        }
        let home = launch.kernel.device();
        ensure!(
            home == device,
            InvalidDevice,
            "grid {index}'s kernel is loaded on {home}, but its queue is of {device}"
        );
        ensure!(
            name == first.kernel.name(),
            InvalidDevice,
            "grid {index} runs kernel {name:?}, but grid 0 runs {:?}",
            first.kernel.name()
        );
        let shape = |launch: &GridLaunch| {
            let LaunchConfig {
                groups,
                group_size,
                dynamic_shared,
                ..
            } = launch.config;
            format!(
                "{groups} groups of {group_size} with {dynamic_shared} bytes of dynamic shared memory"
            )
        };
        let key = |launch: &GridLaunch| {
            (
                launch.config.groups,
                launch.config.group_size,
                launch.config.dynamic_shared,
            )
        };
        ensure!(
            options.unequal_grids || key(launch) == key(first),
            InvalidValue,
            "grid {index} has {}, but grid 0 has {}, and unequal grids were not allowed",
            shape(launch),
            shape(first)
        );
    }
    let count = |launch: &GridLaunch| {
        let (device, config) = (&launch.queue.state.device, launch.config.cooperative());
        ensure!(
            device.info.features.multi_device,
            Unsupported,
            "{device} has no multi-device launch"
        );
        check_launch(device, launch.kernel, &config, launch.arguments)?;
        Ok((config.groups.count() * config.group_size.count()) as u64)
    };
    launches.iter().map(count).collect()
}

fn prepare(
    grid: &GridLaunch,
    description: olx_multi_grid_t,
    state: &Arc<GridState>,
) -> Result<Grid> {
    let launch = OwnedLaunch::new(grid.kernel, &grid.config.cooperative(), grid.arguments);
    let target = grid.queue.state.target();
    let prepared =
        launch.with_call(|call| target.prepare(&call.with_multi_grid(Some(&description))))?;
    Ok(Grid {
        prepared,
        launch,
        description,
        state: state.clone(),
    })
}

fn wait_for_the_others(queues: &mut [Submission], events: &[Arc<EventState>]) -> Result<()> {
    for (rank, queue) in queues.iter_mut().enumerate() {
        for (_, event) in events
            .iter()
            .enumerate()
            .filter(|&(other, _)| other != rank)
        {
            queue.push(Command::Wait(event.clone()))?;
        }
    }
    Ok(())
}

/// Queues the grids back to back, and then an event after each.
fn commit_all(
    queues: &mut [Submission],
    grids: Vec<Grid>,
    ends: &mut Vec<Arc<EventState>>,
) -> Result<()> {
    let is_any_held_back = queues.iter().any(|queue| !queue.is_direct());
    for (queue, grid) in queues.iter_mut().zip(grids) {
        queue.push(Command::Grid(grid))?;
    }
    for queue in queues {
        if is_any_held_back {
            // This grid waits for one that its plugin has not seen yet. Nothing that depends on
            // it may reach a plugin either, or it could get ahead of that grid in a shared
            // hardware queue.
            queue.push(Command::Call(Box::new(|| {})))?;
        }
        ends.push(queue.record(false)?);
    }
    Ok(())
}
