# An alternative objective: token vectors start as their word's, and squared distance pulls them back to it.
output_dir: runs/satoke_gdtb_words
corpus: gdtb
word_vectors: spacy:en_core_web_lg
encoder: sentence-transformers/all-MiniLM-L6-v2

# Small enough for a laptop. The paper has 300 dimensions, and 600 filters of each of the widths 3, 4 and 5.
dimension: 100
min_label_count: 200 # the paper's 1,000, scaled to this corpus
transductive: false

start: words
pull: squared
margin: 1.0
word_vector_norm: 4.0
token_learning_rate: 0.03
relation_learning_rate: 0.003
fit_epochs: 8
held_out_edges: 0.0
fit_check_epochs: 2

classifier: cnn
filters: {lstm: 50, cnn: 50, cgnn: 32} # the LSTM doesn't use them
filter_widths: [1, 2, 3]
lstm_size: 64
dropout: {lstm: 0.5, cnn: 0.5, cgnn: 0.3}
learning_rate: {lstm: 0.006, cnn: 0.003, cgnn: 0.005}
schedule: linear
epochs: 6
patience: 0
