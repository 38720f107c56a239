//! Graphs whose nodes run one after the other.
//!
//! The driver does not lock graphs, so every call here takes `&mut self`.

use super::checked::call;
use super::raw::*;
use super::{Context, DriverResult, Handle, KernelLaunch, Stream, log_release};
use std::ptr;

/// A node, valid while its graph lives.
pub(crate) struct Node(Handle<CUgraphNode_st>);

/// A chain of nodes that is being built.
pub(crate) struct Graph {
    handle: Handle<CUgraph_st>,
    last: Handle<CUgraphNode_st>,
    context: Context,
}

impl Graph {
    pub(crate) fn new(context: &Context) -> DriverResult<Self> {
        let mut handle = ptr::null_mut();
        // SAFETY: the output is writable.
        context.with(|| unsafe { call!(cuGraphCreate(&mut handle, 0)) })?;
        Ok(Self {
            handle: Handle(handle),
            last: Handle(ptr::null_mut()),
            context: context.clone(),
        })
    }

    /// Adds a node behind the last one. `add` gets the output and the dependencies.
    fn append(
        &mut self,
        add: impl FnOnce(&mut CUgraphNode, *const CUgraphNode, usize) -> DriverResult,
    ) -> DriverResult {
        let count = usize::from(!self.last.0.is_null());
        let mut node = ptr::null_mut();
        self.context.with(|| add(&mut node, &self.last.0, count))?;
        self.last = Handle(node);
        Ok(())
    }

    /// # Safety
    /// As [`Stream::launch`], for every launch of the graph.
    pub(crate) unsafe fn add_kernel(
        &mut self,
        launch: &KernelLaunch,
        cooperative: bool,
    ) -> DriverResult<Node> {
        let graph = self.handle.0;
        self.append(|node, after, count| {
            // SAFETY: the graph and its last node are live; the caller answers for the launch.
            launch.with_parameters(|it| unsafe {
                call!(cuGraphAddKernelNode(node, graph, after, count, it))
            })?;
            if cooperative {
                let mut value = CUkernelNodeAttrValue::default();
                value.cooperative = 1;
                let attribute = CU_LAUNCH_ATTRIBUTE_COOPERATIVE;
                // SAFETY: the node is live, and the value is of the attribute's type.
                unsafe { call!(cuGraphKernelNodeSetAttribute(*node, attribute, &value)) }?;
            }
            Ok(())
        })?;
        Ok(Node(Handle(self.last.0)))
    }

    /// # Safety
    /// As [`Stream::copy_region`], for every launch of the graph.
    pub(crate) unsafe fn add_copy(&mut self, region: &CUDA_MEMCPY3D) -> DriverResult {
        let (graph, context) = (self.handle.0, self.context.raw());
        // SAFETY: the graph and its last node are live; the caller answers for the memory.
        self.append(|node, after, count| unsafe {
            call!(cuGraphAddMemcpyNode(
                node, graph, after, count, region, context
            ))
        })
    }

    pub(crate) fn instantiate(self) -> DriverResult<Executable> {
        let (mut handle, graph) = (ptr::null_mut(), self.handle.0);
        // SAFETY: the graph is live, and the output is writable.
        let instantiate = || unsafe { call!(cuGraphInstantiateWithFlags(&mut handle, graph, 0)) };
        self.context.with(instantiate)?;
        Ok(Executable {
            handle: Handle(handle),
            source: self,
        })
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        // SAFETY: the graph is live, and not used again.
        let destroy = || unsafe { call!(cuGraphDestroy(self.handle.0)) };
        log_release(self.context.release(destroy));
    }
}

/// A graph that can be launched. Its launches run one after the other, on whichever streams.
pub(crate) struct Executable {
    handle: Handle<CUgraphExec_st>,
    /// Keeps the nodes by which updates name what they change.
    source: Graph,
}

impl Executable {
    /// Changes a kernel node for later launches; those already queued keep theirs.
    ///
    /// # Safety
    /// The node is of this graph, and the launch is as [`Graph::add_kernel`] asks.
    pub(crate) unsafe fn update(&mut self, node: &Node, launch: &KernelLaunch) -> DriverResult {
        launch.with_parameters(|it| {
            // SAFETY: the graph is live, and the caller answers for the rest.
            self.source.context.with(|| unsafe {
                call!(cuGraphExecKernelNodeSetParams(self.handle.0, node.0.0, it))
            })
        })
    }

    pub(crate) fn launch(&mut self, stream: &Stream) -> DriverResult {
        // SAFETY: both handles are live, and whoever added each node answered for it.
        let launch = || unsafe { call!(cuGraphLaunch(self.handle.0, stream.raw())) };
        self.source.context.with(launch)
    }
}

impl Drop for Executable {
    fn drop(&mut self) {
        // SAFETY: the graph is live, and not used again. Its pending launches still run.
        let destroy = || unsafe { call!(cuGraphExecDestroy(self.handle.0)) };
        log_release(self.source.context.release(destroy));
    }
}
