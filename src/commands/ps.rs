use jheft_attach::Jvm;
use serde::Serialize;

use crate::output::ReportArgs;
use crate::table::Align::{Left, Right};
use crate::table::TextTable;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    report: ReportArgs,
}

#[derive(Serialize)]
struct Listing {
    jvms: Vec<Jvm>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    args.report.write(&Listing { jvms: Jvm::all() }, |Listing { jvms }, out| {
        if jvms.is_empty() {
            return writeln!(out, "No JVM is running.");
        }
        let mut table = TextTable::new([
            ("Pid", Right),
            ("Main", Left),
            ("Java", Left),
            ("User", Left),
            ("Uptime", Right),
            ("Attach", Left),
        ]);
        for jvm in jvms {
            let uptime = format!(
                "{}:{:02}:{:02}",
                jvm.uptime_seconds / 3600,
                jvm.uptime_seconds / 60 % 60,
                jvm.uptime_seconds % 60
            );
            let attach = jvm.obstacle.as_ref().map_or("yes".into(), |obstacle| format!("no: {obstacle}"));
            table.row([
                &jvm.pid.to_string(),
                &jvm.main,
                jvm.version.as_deref().unwrap_or("?"),
                &jvm.user,
                &uptime,
                &attach,
            ]);
        }
        table.write(out, 0)
    })
}
