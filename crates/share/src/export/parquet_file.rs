//! A Parquet file that any thread may add a row group to.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use arrow_schema::SchemaRef;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_writer::{ArrowRowGroupWriterFactory, compute_leaves};
use parquet::basic::{Compression, Encoding};
use parquet::file::metadata::{KeyValue, ParquetMetaDataReader};
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::SerializedFileWriter;

use super::rows::Rows;
use super::table::{Kind, Table, VERSION_KEY};
use super::worker::lock;
use crate::Error;

pub struct ParquetFile {
    writer: Mutex<SerializedFileWriter<Reopening>>,
    schema: SchemaRef,
    encoders: ArrowRowGroupWriterFactory,
}

/// Opens its file for each write, since there may be more tables than a process may have open files.
struct Reopening(PathBuf);

impl Write for Reopening {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        File::options().create(true).append(true).open(&self.0)?.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl ParquetFile {
    pub fn create(path: PathBuf, table: &Table) -> Result<Self, Error> {
        let writer = ArrowWriter::try_new(Reopening(path), table.schema.clone(), Some(properties(table)))?;
        let (writer, encoders) = writer.into_serialized_writer()?;
        Ok(Self { writer: Mutex::new(writer), schema: table.schema.clone(), encoders })
    }

    /// Encoding is most of the work, and needs no lock.
    pub fn add(&self, rows: Rows) -> Result<(), Error> {
        let (encoders, mut chunks) = (self.encoders.create_column_writers(0)?, Vec::new());
        for ((field, values), mut encoder) in self.schema.fields().iter().zip(&rows.finish(true)?).zip(encoders) {
            compute_leaves(field, values)?.iter().try_for_each(|leaf| encoder.write(leaf))?;
            chunks.push(encoder.close()?);
        }
        let mut writer = lock(&self.writer);
        let mut group = writer.next_row_group()?;
        chunks.into_iter().try_for_each(|chunk| chunk.append_to_row_group(&mut group))?;
        group.close()?;
        Ok(())
    }

    /// Gives the number of rows.
    pub fn finish(&self) -> Result<u64, Error> {
        Ok(lock(&self.writer).finish()?.file_metadata().num_rows() as u64)
    }

    pub fn is_ours(path: &Path) -> bool {
        let metadata = File::open(path).ok().and_then(|file| ParquetMetaDataReader::new().parse_and_finish(&file).ok());
        let pairs = metadata.as_ref().and_then(|metadata| metadata.file_metadata().key_value_metadata());
        pairs.is_some_and(|pairs| pairs.iter().any(|pair| pair.key == VERSION_KEY))
    }
}

/// The version and the units are in Arrow's schema too, which not every reader looks at.
fn properties(table: &Table) -> WriterProperties {
    let units = table
        .columns
        .iter()
        .filter_map(|it| Some(KeyValue::new(format!("jheft.unit.{}", it.name), it.unit?.to_owned())));
    let version = table.schema.metadata().iter().map(|(key, value)| KeyValue::new(key.clone(), value.clone()));
    let mut properties = WriterProperties::builder()
        .set_key_value_metadata(Some(version.chain(units).collect()))
        .set_compression(Compression::ZSTD(Default::default()))
        .set_statistics_enabled(EnabledStatistics::None)
        .set_offset_index_disabled(true)
        .set_write_batch_size(8192);
    for column in table.columns.iter().filter(|column| column.kind == Kind::Time) {
        let path = || column.name.as_str().into();
        properties = properties
            .set_column_statistics_enabled(path(), EnabledStatistics::Chunk)
            .set_column_dictionary_enabled(path(), false)
            .set_column_encoding(path(), Encoding::DELTA_BINARY_PACKED);
    }
    properties.build()
}
