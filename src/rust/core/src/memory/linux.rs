//! The memory that Linux will let this process use: the machine's, and that of its control groups.

use std::path::{Component, Path, PathBuf};

/// Version 1 writes "no limit" as a number above this.
const UNLIMITED: f64 = 1e18;

/// The least that is free in the machine, the process's groups and their ancestors. `root` is `/`.
pub(super) fn available_bytes(root: &Path) -> f64 {
    let machine = read(root, "proc/meminfo");
    let free = field(&machine, "MemAvailable:").unwrap_or(f64::INFINITY)
        + field(&machine, "SwapFree:").unwrap_or(0.0);
    let (groups, mounts) = (read(root, "proc/self/cgroup"), read(root, "proc/self/mountinfo"));
    mounts
        .lines()
        .filter_map(|mount| ControlGroup::mounted_at(root, mount, &groups))
        .map(|group| group.room())
        .fold(1024.0 * free, f64::min)
}

/// Empty if there is no such file.
fn read(folder: &Path, name: &str) -> String {
    String::from_utf8_lossy(&std::fs::read(folder.join(name)).unwrap_or_default()).into_owned()
}

fn field(text: &str, name: &str) -> Option<f64> {
    text.lines().find_map(|line| {
        let mut words = line.split_whitespace();
        (words.next()? == name).then(|| words.next()?.parse().ok())?
    })
}

struct ControlGroup {
    /// The highest ancestor that can be seen.
    top: PathBuf,
    /// From there to the process's own group.
    path: PathBuf,
    version_2: bool,
}

impl ControlGroup {
    /// The process's group under one line of `mountinfo`, if that controls memory: see proc(5).
    fn mounted_at(root: &Path, mount: &str, groups: &str) -> Option<Self> {
        let lists_memory = |list: &str| list.split(',').any(|name| name == "memory");
        let (place, system) = mount.split_once(" - ")?;
        let version_2 = match system.split(' ').collect::<Vec<_>>()[..] {
            ["cgroup2", ..] => true,
            ["cgroup", _, options, ..] if lists_memory(options) => false,
            _ => return None,
        };
        let own = groups.lines().find_map(|line| {
            let (controllers, path) = line.split_once(':')?.1.split_once(':')?;
            (if version_2 { controllers.is_empty() } else { lists_memory(controllers) })
                .then_some(path)
        })?;
        let unescape = |path: &str| path.replace("\\040", " ").replace("\\134", "\\");
        let mut paths = place.split(' ').skip(3).map(unescape);
        let (shown, point) = (paths.next()?, paths.next()?);
        // A container is shown only its own part of the tree.
        let path = Path::new(own).strip_prefix(shown).ok()?.to_owned();
        let inside = path.components().all(|part| part != Component::ParentDir);
        inside.then(|| Self { top: root.join(point.trim_start_matches('/')), path, version_2 })
    }

    fn room(&self) -> f64 {
        let levels = self.path.ancestors().map(|path| self.room_in(path));
        levels.flatten().fold(f64::INFINITY, f64::min)
    }

    /// `None` without a limit. Cached files count as free, since the kernel drops them on demand.
    fn room_in(&self, path: &Path) -> Option<f64> {
        let folder = self.top.join(path);
        let number = |name| read(&folder, name).trim().parse::<f64>().ok();
        let (limit, usage, cached) = if self.version_2 {
            ("memory.max", "memory.current", ["active_file", "inactive_file"])
        } else {
            let cached = ["total_active_file", "total_inactive_file"];
            ("memory.limit_in_bytes", "memory.usage_in_bytes", cached)
        };
        let own = number(limit).filter(|&limit| limit < UNLIMITED);
        // Version 1 also tells of a limit on the ancestors that are out of sight.
        let inherits = !self.version_2 && path.as_os_str().is_empty();
        let statistics = (own.is_some() || inherits).then(|| read(&folder, "memory.stat"))?;
        let limit = field(&statistics, "hierarchical_memory_limit").or(own)?;
        let cached: f64 = cached.iter().filter_map(|name| field(&statistics, name)).sum();
        (limit < UNLIMITED).then(|| limit - (number(usage).unwrap_or(0.0) - cached).max(0.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MACHINE: f64 = 1024.0 * 9000.0;
    const NO_LIMIT: &str = "9223372036854771712\n";

    /// What is available in a folder laid out as a system with these groups, mounts and files.
    fn available(name: &str, groups: &str, mounts: &str, files: &[(&str, &str)]) -> f64 {
        let root = std::env::temp_dir().join(format!("ferropca-{}-{name}", std::process::id()));
        let system = [
            ("proc/meminfo", "MemTotal: 99999 kB\nMemAvailable:  8000 kB\nSwapFree: 1000 kB\n"),
            ("proc/self/cgroup", groups),
            ("proc/self/mountinfo", mounts),
        ];
        for (path, text) in system.iter().chain(files) {
            let path = root.join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        let found = available_bytes(&root);
        std::fs::remove_dir_all(root).unwrap();
        found
    }

    #[test]
    fn version_2_takes_the_fullest_ancestor_and_frees_cached_files() {
        let mounts = "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n\
                      30 22 0:26 / /cg rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n";
        let mut files = vec![
            ("cg/slurm/job:7/step/memory.max", "max\n"),
            ("cg/slurm/job:7/memory.max", "5000\n"),
            ("cg/slurm/job:7/memory.current", "3000\n"),
            ("cg/slurm/job:7/memory.stat", "file 2500\ninactive_file 700\nactive_file 300\n"),
            ("cg/slurm/other/memory.max", "1\n"),
        ];
        assert_eq!(available("job", "0::/slurm/job:7/step\n", mounts, &files), 3000.0);
        files.extend([("cg/slurm/memory.max", "90000\n"), ("cg/slurm/memory.current", "89000\n")]);
        assert_eq!(available("parent", "0::/slurm/job:7/step\n", mounts, &files), 1000.0);
        assert_eq!(available("elsewhere", "0::/user.slice\n", mounts, &files), MACHINE);
        let own = [("cg/memory.max", "4000\n"), ("cg/memory.current", "500\n")];
        assert_eq!(available("namespace", "0::/\n", mounts, &own), 3500.0);
        assert_eq!(available("outside", "0::/../other\n", mounts, &own), MACHINE);
    }

    #[test]
    fn version_1_is_found_beside_other_controllers() {
        let groups = "5:cpu,cpuacct:/a\n4:memory:/slurm/job/step\n0::/b\n";
        let mounts = "37 36 0:33 / /cg/cpu rw - cgroup cgroup rw,cpu,cpuacct\n\
                      40 36 0:36 / /cg/my\\040memory rw - cgroup cgroup rw,memory\n\
                      46 36 0:42 / /cg/unified rw - cgroup2 cgroup2 rw\n";
        let unlimited = format!("hierarchical_memory_limit {NO_LIMIT}");
        let mut files = vec![
            ("cg/my memory/memory.limit_in_bytes", NO_LIMIT),
            ("cg/my memory/memory.stat", &unlimited),
            ("cg/my memory/slurm/job/step/memory.limit_in_bytes", NO_LIMIT),
        ];
        assert_eq!(available("free", groups, mounts, &files), MACHINE);
        files.extend([
            ("cg/my memory/slurm/job/memory.limit_in_bytes", "8000\n"),
            ("cg/my memory/slurm/job/memory.usage_in_bytes", "6000\n"),
            ("cg/my memory/slurm/job/memory.stat", "inactive_file 1\ntotal_inactive_file 500\n"),
        ]);
        assert_eq!(available("limited", groups, mounts, &files), 2500.0);
    }

    #[test]
    fn a_container_sees_its_own_part_and_the_limit_above_it() {
        let mounts = "40 36 0:36 /pod/x\\134x2dy /cg ro - cgroup cgroup rw,memory\n";
        let files = [
            ("cg/memory.limit_in_bytes", NO_LIMIT),
            ("cg/memory.usage_in_bytes", "1000\n"),
            ("cg/memory.stat", "hierarchical_memory_limit 7000\n"),
        ];
        assert_eq!(available("pod", "4:memory:/pod/x\\x2dy\n", mounts, &files), 6000.0);
    }

    #[test]
    fn a_system_that_says_nothing_sets_no_limit() {
        assert_eq!(available("garbled", "x\n", "1 - cgroup2\n - \n", &[]), MACHINE);
        assert_eq!(available_bytes("/no/such/folder".as_ref()), f64::INFINITY);
    }
}
