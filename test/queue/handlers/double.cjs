module.exports = ({ data }) => data * 2;
