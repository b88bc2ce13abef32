use super::application::Application;
use super::group::Queueing;
use super::pod::SparkPod;
use super::setting::Notes;

/// All that the rules know of one object. Each kind of object fills the parts that it has.
///
/// Two subjects are equal when their sizing is equal by value.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Subject {
    pub pod: Option<SparkPod>,
    pub application: Option<Application>,
    pub queueing: Option<Queueing>,
    /// The fewest and the most workers of a SparkCluster in a Kueue queue.
    pub queued_workers: Option<(u64, u64)>,
    pub notes: Notes,
}

impl Subject {
    /// An object that is Spark's, but too malformed to size.
    pub fn malformed(problem: String, advice: &str) -> Self {
        let mut subject = Self::default();
        subject.notes.fault(problem, advice);
        subject
    }
}
