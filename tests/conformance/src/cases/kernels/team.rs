//! The sets of devices that multi-device cases run on.

use std::fmt;

use bytemuck::Pod;

use crate::prelude::*;

/// One device of a team, with a program loaded.
pub struct Member {
    pub device: Device,
    pub queue: Queue,
    pub program: Program,
}

/// Two or more devices that can all use the pinned memory of the first.
pub struct Team {
    pub members: Vec<Member>,
}

impl Team {
    /// The teams that `leader` heads, of devices that meet `need`: its platform's, and one that
    /// spans plugins by adding the CPU. Skips the case if there is none.
    pub fn all(leader: Device, need: Need, program: &str) -> Vec<Self> {
        let others = || {
            Device::all()
                .into_iter()
                .filter(|&device| device != leader && device.has(need))
        };
        let same_platform = others().filter(|device| device.platform() == leader.platform());
        let own: Vec<_> = [leader].into_iter().chain(same_platform).take(4).collect();
        let cpu =
            others().find(|device| device.has(Need::HostBackend) && !leader.has(Need::HostBackend));
        let mixed = cpu.map(|cpu| [&own[..], &[cpu]].concat());
        let teams = [own]
            .into_iter()
            .chain(mixed)
            .filter(|devices| devices.len() > 1);
        let teams: Vec<_> = teams.map(|devices| Self::new(&devices, program)).collect();
        if teams.is_empty() {
            skip("needs a second device; OFFLOAD_HOST_DEVICES makes more");
        }
        teams
    }

    /// Runs `check` on each team that can join in a multi-device launch.
    pub fn each(leader: Device, program: &str, check: impl Fn(&Self)) {
        Self::all(leader, Need::MultiDevice, program)
            .iter()
            .for_each(check);
    }

    pub fn new(devices: &[Device], program: &str) -> Self {
        let member = |&device: &Device| Member {
            device,
            queue: device.queue(),
            program: device.program(program),
        };
        Self {
            members: devices.iter().map(member).collect(),
        }
    }

    pub fn size(&self) -> usize {
        self.members.len()
    }

    pub fn leader(&self) -> Device {
        self.members[0].device
    }

    pub fn spans_platforms(&self) -> bool {
        let platform = self.leader().platform();
        self.members
            .iter()
            .any(|member| member.device.platform() != platform)
    }

    /// Memory that every member's kernels can use.
    pub fn share<T: Pod>(&self, values: &[T]) -> Buffer<T> {
        self.leader().upload(Kind::Pinned, values)
    }

    /// Each member's kernel of that name.
    pub fn kernels(&self, name: &str) -> Vec<Kernel> {
        self.members
            .iter()
            .map(|member| member.program.kernel(name))
            .collect()
    }

    /// One launch of the named kernel for each member, made from its rank and its kernel.
    pub fn grids(&self, name: &str, grid: impl Fn(usize, Kernel) -> Launch) -> Vec<Launch> {
        let ranked = self.kernels(name).into_iter().enumerate();
        ranked.map(|(rank, kernel)| grid(rank, kernel)).collect()
    }

    /// Queues a multi-device launch.
    pub fn launch(&self, grids: &[Launch], flags: u32) -> Status {
        let queues = self.members.iter().map(|member| &member.queue);
        launch_multi_device(&queues.zip(grids).collect::<Vec<_>>(), flags)
    }

    #[track_caller]
    pub fn sync(&self) {
        for member in &self.members {
            member.queue.sync();
        }
    }
}

impl fmt::Display for Team {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let names: Vec<_> = self
            .members
            .iter()
            .map(|member| member.device.platform_name())
            .collect();
        write!(out, "devices of {}", names.join(", "))
    }
}
