<!-- It holds a pose and a list of poses, and stands still. -->
<root BTCPP_format="4">
  <BehaviorTree ID="Main">
    <Sequence>
      <ConcatenatePaths input_path1="1,2" input_path2="3,4,0.5" output_path="{poses}"/>
      <GetPoseFromPath path="{poses}" index="-1" pose="{pose}"/>
      <Wait wait_duration="60"/>
    </Sequence>
  </BehaviorTree>
</root>
