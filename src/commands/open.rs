use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;

use anyhow::Context;

use super::compare::RequestArgs;
use crate::output;
use crate::server::{self, Session, Token};

#[derive(clap::Args)]
pub struct Args {
    /// Listen on this port of 127.0.0.1 [default: any that is free]
    #[arg(long)]
    port: Option<u16>,
    /// Only print the address, as for an SSH tunnel
    #[arg(long)]
    no_browser: bool,
    #[command(flatten)]
    subject: Subject,
}

#[derive(clap::Args)]
pub struct Subject {
    /// Recordings, thread dumps and heap dumps, plain or compressed; a folder for those in it; - for standard input
    #[arg(value_name = "FILE", required_unless_present = "before")]
    pub files: Vec<PathBuf>,
    /// Show the text of a heap dump's strings and arrays, which may hold secrets
    #[arg(long)]
    pub values: bool,
    /// Compare these runs with those of --after, as `jheft compare` does
    #[arg(long, num_args = 1.., value_name = "FILE", requires = "after")]
    pub before: Vec<PathBuf>,
    /// The runs after the change
    #[arg(long, num_args = 1.., value_name = "FILE", requires = "before")]
    pub after: Vec<PathBuf>,
    #[command(flatten)]
    pub request: RequestArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let port = args.port.unwrap_or(0);
    let listener =
        TcpListener::bind((Ipv4Addr::LOCALHOST, port)).with_context(|| format!("cannot listen on port {port}"))?;
    let (session, mut token) = (Session::open(args.subject)?, Token::random()?);
    let url = format!("http://{}/?token={token}", listener.local_addr()?);
    output::write(None, |out| writeln!(out, "{url}"))?;
    if !args.no_browser
        && let Err(error) = start_browser(&mut token, &url)
    {
        output::tell("warning", &format!("cannot start a browser ({error}); open the address yourself"));
    }
    output::tell("note", "Ctrl+C stops the server");
    server::serve(listener, session, token)
}

/// Other users can list a browser's command line, so it gets the name of a private file and not the address.
fn start_browser(token: &mut Token, url: &str) -> io::Result<()> {
    // A browser in a sandbox, such as Ubuntu's Firefox, can read neither /tmp nor hidden files.
    let home = std::env::home_dir().ok_or_else(|| io::Error::other("there is no home folder"))?;
    open::that_detached(token.write_redirect(&home, url)?)
}
