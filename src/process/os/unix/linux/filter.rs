//! The system calls that a sandboxed bot may not make. No compiler or language runtime needs
//! them, and they open the parts of the kernel through which sandboxes are usually escaped.

use std::collections::BTreeMap;

use libc::c_long;
use seccompiler::SeccompCmpOp::{Eq, MaskedEq, Ne};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule,
};

#[rustfmt::skip]
const FORBIDDEN: &[c_long] = &[
    // Namespaces and mounts.
    libc::SYS_unshare, libc::SYS_setns, libc::SYS_chroot, libc::SYS_pivot_root, libc::SYS_mount,
    libc::SYS_umount2, libc::SYS_fsopen, libc::SYS_fsconfig, libc::SYS_fsmount, libc::SYS_fspick,
    libc::SYS_open_tree, libc::SYS_move_mount, libc::SYS_mount_setattr, libc::SYS_open_by_handle_at,
    // Other processes.
    libc::SYS_ptrace, libc::SYS_process_vm_readv, libc::SYS_process_vm_writev, libc::SYS_pidfd_getfd,
    // Large kernel interfaces.
    libc::SYS_bpf, libc::SYS_perf_event_open, libc::SYS_userfaultfd, libc::SYS_io_uring_setup,
    libc::SYS_io_uring_enter, libc::SYS_io_uring_register, libc::SYS_fanotify_init,
    libc::SYS_keyctl, libc::SYS_add_key, libc::SYS_request_key,
    // The machine itself.
    libc::SYS_init_module, libc::SYS_finit_module, libc::SYS_delete_module, libc::SYS_kexec_load,
    libc::SYS_reboot, libc::SYS_swapon, libc::SYS_swapoff, libc::SYS_syslog, libc::SYS_acct,
    libc::SYS_quotactl,
    // Storage that no limit would count, or that would outlast a game unseen.
    libc::SYS_shmget, libc::SYS_msgget, libc::SYS_mq_open,
];

/// On x86-64, the x32 interface has every call again, with this bit set in its number.
const X32_BIT: i64 = 1 << 30;
/// Those that it numbers differently.
const X32_ONLY: std::ops::RangeInclusive<i64> = 512..=547;

/// A test of a call's argument, by its index.
type Test = (u8, SeccompCmpOp, i32);

/// The filters to apply. There are none for a processor that `seccompiler` does not know.
pub fn programs() -> Result<Vec<BpfProgram>, BackendError> {
    let Ok(architecture) = std::env::consts::ARCH.try_into() else {
        return Ok(Vec::new());
    };
    let compile = |mut calls: BTreeMap<i64, _>, errno: i32| {
        if cfg!(target_arch = "x86_64") {
            let numbers: Vec<i64> = calls.keys().copied().chain(X32_ONLY).collect();
            calls.extend(numbers.iter().map(|number| (number | X32_BIT, Vec::new())));
        }
        let refuse = SeccompAction::Errno(errno as u32);
        SeccompFilter::new(calls, SeccompAction::Allow, refuse, architecture)?.try_into()
    };
    let families = [
        libc::AF_UNIX,
        libc::AF_INET,
        libc::AF_INET6,
        libc::AF_NETLINK,
    ];
    let new_user = libc::CLONE_NEWUSER;
    let keep_size = libc::FALLOC_FL_KEEP_SIZE;
    let mut forbidden = vec![
        when(libc::SYS_clone, &[(0, MaskedEq(new_user as u64), new_user)])?,
        when(libc::SYS_socket, &families.map(|family| (0, Ne, family)))?,
        // The supervisor is process 1, and a low limit would kill it.
        when(libc::SYS_prlimit64, &[(0, Eq, 1)])?,
        // This takes disk space past the limit on a file's size.
        when(
            libc::SYS_fallocate,
            &[(1, MaskedEq(keep_size as u64), keep_size)],
        )?,
    ];
    for &call in FORBIDDEN {
        forbidden.push(when(call, &[])?);
    }
    // A filter cannot read the flags of `clone3`. Told that it is absent, C libraries use `clone`.
    let absent = [when(libc::SYS_clone3, &[])?];
    Ok(vec![
        compile(forbidden.into_iter().collect(), libc::EPERM)?,
        compile(absent.into(), libc::ENOSYS)?,
    ])
}

/// Matches a call if all the tests hold.
fn when(call: c_long, tests: &[Test]) -> Result<(i64, Vec<SeccompRule>), BackendError> {
    let condition = |(index, test, value): Test| {
        SeccompCondition::new(index, SeccompCmpArgLen::Dword, test, value as u64)
    };
    let conditions: Result<_, _> = tests.iter().cloned().map(condition).collect();
    let rules = match tests {
        [] => Vec::new(),
        _ => vec![SeccompRule::new(conditions?)?],
    };
    #[allow(clippy::useless_conversion, reason = "a long may have 32 bits")]
    Ok((call.into(), rules))
}
